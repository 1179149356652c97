import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ActivityFile } from './activity/activity-file.entity.js';
import { Activity } from './activity/activity.entity.js';
import { LogEntry } from './activity/log-entry.entity.js';
import { Step } from './activity/step.entity.js';
import { Recordset } from './recordsets/recordset.entity.js';

/** The engine keeps no state and is plain functions over a context, so its module only brings its entities. */
@Module({ imports: [TypeOrmModule.forFeature([Activity, ActivityFile, Step, LogEntry, Recordset])] })
export class EngineModule {}
