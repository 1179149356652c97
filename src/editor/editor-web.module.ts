import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { EditorController } from './editor.controller.js';

@Module({ imports: [ModelModule], controllers: [EditorController] })
export class EditorWebModule {}
