import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ChangesService } from './changes.service.js';

@Module({ imports: [ModelModule], providers: [ChangesService], exports: [ChangesService] })
export class ChangesModule {}
