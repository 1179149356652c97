import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ContentController } from './content.controller.js';
import { FilesModule } from './files.module.js';
import { GalleryController } from './gallery.controller.js';

@Module({ imports: [ModelModule, FilesModule], controllers: [ContentController, GalleryController] })
export class FilesWebModule {}
