import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { SecretsModule } from '../platform/secrets/secrets.module.js';
import { DatasourcesService } from './datasources.service.js';

@Module({ imports: [ModelModule, SecretsModule], providers: [DatasourcesService], exports: [DatasourcesService] })
export class DatasourceModule {}
