import { Module } from '@nestjs/common';
import { RepositoryWebModule } from '../repository/repository-web.module.js';
import { HomeController } from './home.controller.js';
import { HomeService } from './home.service.js';

@Module({ imports: [RepositoryWebModule], providers: [HomeService], controllers: [HomeController] })
export class HomeWebModule {}
