import { ACTION_TYPE } from '../action/action.type.js';
import { ANALYSIS_MODEL_TYPE } from '../analysis-model/analysis-model.type.js';
import { APPLICATION_TYPE } from '../application/application.type.js';
import { DATABASE_COLLECTOR_TYPE } from '../collector/database/database-collector.type.js';
import { FILE_COLLECTOR_TYPE } from '../collector/file/file-collector.type.js';
import { HTTP_COLLECTOR_TYPE } from '../collector/http/http-collector.type.js';
import { DATASOURCE_TYPE } from '../datasource/datasource.type.js';
import { ERD_TYPE } from '../erd/erd.type.js';
import { DATABASE_EXPORTER_TYPE } from '../exporter/database/database-exporter.type.js';
import { FILE_EXPORTER_TYPE } from '../exporter/file/file-exporter.type.js';
import { HTTP_EXPORTER_TYPE } from '../exporter/http/http-exporter.type.js';
import { FILE_TABLE_TYPE } from '../file-table/file-table.type.js';
import { FILTER_TYPE } from '../filter/filter.type.js';
import { MAIL_ACCOUNT_TYPE } from '../mail/mail-account.type.js';
import { PIPE_TYPE } from '../pipe/pipe.type.js';
import { RELATIONSHIP_TYPE } from '../relationship/relationship.type.js';
import { SEQUENCE_TYPE } from '../sequence/sequence.type.js';
import { SORT_ORDER_TYPE } from '../sort-order/sort-order.type.js';
import { SYSTEM_TYPE } from '../system/system.type.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from '../table/table.type.js';
import { TASK_PLAN_TYPE } from '../task-plan/task-plan.type.js';
import { VIEW_TYPE } from '../view/view.type.js';
import type { ChildType, ObjectType } from './object-type.js';

/** The roots and kinds of table that people create, in the model file's order. */
export const FILE_TYPES: readonly ObjectType[] = [
  APPLICATION_TYPE,
  SEQUENCE_TYPE,
  DATASOURCE_TYPE,
  FILE_TABLE_TYPE,
  FILE_COLLECTOR_TYPE,
  DATABASE_COLLECTOR_TYPE,
  HTTP_COLLECTOR_TYPE,
  TABLE_TYPE,
  FILE_EXPORTER_TYPE,
  DATABASE_EXPORTER_TYPE,
  HTTP_EXPORTER_TYPE,
  ANALYSIS_MODEL_TYPE,
  ERD_TYPE,
  MAIL_ACCOUNT_TYPE,
  TASK_PLAN_TYPE,
];

/** In the model file's order. */
export const CHILD_TYPES: readonly ChildType[] = [
  ATTRIBUTE_TYPE,
  PIPE_TYPE,
  RELATIONSHIP_TYPE,
  FILTER_TYPE,
  SORT_ORDER_TYPE,
  ACTION_TYPE,
  VIEW_TYPE,
];

export const ROOT_TYPES: readonly ObjectType[] = [...FILE_TYPES, SYSTEM_TYPE];

/** Parents before children. */
export const OBJECT_TYPES: readonly ObjectType[] = [...ROOT_TYPES, ...CHILD_TYPES];
