import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { PaletteController } from './palette.controller.js';

@Module({ imports: [ModelModule], controllers: [PaletteController] })
export class PaletteWebModule {}
