import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { AuditController } from './audit.controller.js';

@Module({ imports: [ModelModule], controllers: [AuditController] })
export class AuditWebModule {}
