import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RepositoryController } from './repository.controller.js';
import { RepositoryService } from './repository.service.js';

@Module({
  imports: [ModelModule],
  providers: [RepositoryService],
  controllers: [RepositoryController],
  exports: [RepositoryService],
})
export class RepositoryWebModule {}
