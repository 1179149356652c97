import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RepositoryWebModule } from '../repository/repository-web.module.js';
import { HomeController } from './home.controller.js';
import { HomeService } from './home.service.js';

@Module({ imports: [ModelModule, RepositoryWebModule], providers: [HomeService], controllers: [HomeController] })
export class HomeWebModule {}
