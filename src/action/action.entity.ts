import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Action, ActionStep, ContextParameter, InputField } from '../engine/actions/action.js';
import type { Audience } from '../permissions/audience.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';

/** An action belongs to the table whose records are chosen for it. */
@Entity('action')
@Index('action_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'action_table', onDelete: 'CASCADE' })
export class ActionEntity extends TableChild implements Action {
  @Column('text', { name: 'acts_on' })
  actsOn!: Action['actsOn'];

  @Column('jsonb', { name: 'input_form' })
  inputForm!: readonly InputField[];

  @Column('integer', { name: 'file_table_id', nullable: true })
  fileTableId!: number | null;

  @Column('boolean', { name: 'files_mandatory' })
  filesMandatory!: boolean;

  @Column('jsonb', { name: 'context_parameters' })
  contextParameters!: readonly ContextParameter[];

  @Column('text', { name: 'validation_expression', nullable: true })
  validationExpression!: string | null;

  @Column('jsonb')
  steps!: readonly ActionStep[];

  @Column('integer', { name: 'run_table_id', nullable: true })
  runTableId!: number | null;

  @Column('integer', { name: 'task_plan_id', nullable: true })
  taskPlanId!: number | null;

  @Column('text', { name: 'result_message', nullable: true })
  resultMessage!: string | null;

  @Column('jsonb', { name: 'viewed_by' })
  viewedBy!: Audience;

  @Column('jsonb', { name: 'changed_by' })
  changedBy!: Audience;
}
