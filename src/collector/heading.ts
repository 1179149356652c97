import { storedReaders } from '../engine/runs/sources.js';
import type { Definitions } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import type { CollectorDefinition } from './collector.type.js';
import type { FileCollectorDefinition } from './file/file-collector.type.js';

/** The data of `views/collector/heading.hbs`. */
export function headingOf(
  model: Definitions,
  collector: CollectorDefinition,
): { title: string; collector: object; isRead: boolean } {
  const { id, name, kind, collects } = collector;
  const { icon, label } = typeOfTable(collector).declaration;
  const files = collects === 'file' ? (collector as FileCollectorDefinition) : undefined;
  return {
    title: name,
    collector: {
      id,
      name,
      kind,
      icon,
      label,
      hasLedger: !!files,
      tag: files?.sourceType === 'managedFile' && files.tag,
    },
    isRead: storedReaders(model, collector).length > 0,
  };
}
