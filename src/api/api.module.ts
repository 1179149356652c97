import { Module } from '@nestjs/common';
import { controllerOf } from './controller.js';
import { OPERATIONS } from './operations.js';
import { ApiReferenceController } from './reference/reference.controller.js';

@Module({ controllers: [...OPERATIONS.map(controllerOf), ApiReferenceController] })
export class ApiModule {}
