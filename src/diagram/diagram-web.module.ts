import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { CanvasController } from './canvas.controller.js';
import { DiagramsService } from './diagrams.service.js';
import { DrawingService } from './drawing.service.js';
import { PicturesController } from './pictures.controller.js';

@Module({
  imports: [ModelModule],
  providers: [DiagramsService, DrawingService],
  controllers: [PicturesController, CanvasController],
})
export class DiagramWebModule {}
