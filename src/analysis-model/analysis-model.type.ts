import { diagramDeclaration } from '../diagram/diagram.declaration.js';
import type { DiagramDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { counted } from '../platform/wording.js';
import { AnalysisModelEntity } from './analysis-model.entity.js';

export const ANALYSIS_MODEL_TYPE: ObjectType<DiagramDefinition> = {
  declaration: diagramDeclaration(
    { name: 'analysis-model', label: 'Analysis Model', icon: 'workflow' },
    'The tables, collectors and exporters that it shows, with every pipe between them.',
  ),
  entity: AnalysisModelEntity,
  collection: 'analysisModels',
  address: ({ id }) => `/analysis-models/${id}`,
  summary: (_model, { tableIds }) => counted(tableIds.length, 'table'),
};
