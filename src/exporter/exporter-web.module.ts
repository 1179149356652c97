import { Module } from '@nestjs/common';
import { ExportersController } from './exporters.controller.js';
import { ExportingModule } from './exporting.module.js';

@Module({ imports: [ExportingModule], controllers: [ExportersController] })
export class ExporterWebModule {}
