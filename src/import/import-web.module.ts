import { Module } from '@nestjs/common';
import { ConsoleWebModule } from '../console/console-web.module.js';
import { ModelModule } from '../model/model.module.js';
import { ImportController } from './import.controller.js';
import { UploadsModule } from './uploads.module.js';

@Module({ imports: [ModelModule, UploadsModule, ConsoleWebModule], controllers: [ImportController] })
export class ImportWebModule {}
