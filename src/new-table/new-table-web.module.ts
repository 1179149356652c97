import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { NewTableController } from './new-table.controller.js';
import { NewTableService } from './new-table.service.js';

@Module({ imports: [ModelModule], providers: [NewTableService], controllers: [NewTableController] })
export class NewTableWebModule {}
