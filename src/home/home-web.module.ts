import { Module } from '@nestjs/common';
import { DemoController } from '../demo/demo.controller.js';
import { DemoModule } from '../demo/demo.module.js';
import { ModelModule } from '../model/model.module.js';
import { RepositoryWebModule } from '../repository/repository-web.module.js';
import { HomeController } from './home.controller.js';
import { HomeService } from './home.service.js';

@Module({
  imports: [DemoModule, ModelModule, RepositoryWebModule],
  providers: [HomeService],
  controllers: [DemoController, HomeController],
})
export class HomeWebModule {}
