import { findNamed, suggestion } from '../../platform/names.js';
import { quoted } from '../../platform/wording.js';
import { findFunction } from '../functions/table.js';
import { DATE_PARTS } from '../functions/units.js';
import * as names from '../names.js';
import { attributeReference } from '../parse/tokens.js';
import type { Scope, ScopePipe } from '../scope.js';

const OF_A_FILE = [
  ...['_fileName', '_path', '_rootDirectory', '_subDirectory', '_lineNumber', '_size', '_modifiedDate'],
  ...['_importedDate', '_source', '_fromAddr', '_toAddress', '_subject', '_sentDate', '_filePathList'],
].map((name) => ({ name }));

/** Why a name has no meaning, and what may have been meant. */
export function explainUnknown(name: string, scope: Scope): string {
  const [source] = names.sourcesOn(scope.pipes, name);
  const earlier = findNamed(scope.out?.earlier ?? [], name);
  const called = findFunction(name);
  const unknown = `${quoted(name)} has no meaning here.`;
  if (source) return `${unknown} Did you mean ${attributeReference(source.pipe.name, source.attribute.name)}?`;
  if (earlier) return `${unknown} Did you mean ${attributeReference('_out', earlier.name)}?`;
  if (findNamed(DATE_PARTS, name))
    return `${name} can be used only as the unit of dateAdd, dateDiff, datePart or dateTrunc.`;
  if (findNamed(OF_A_FILE, name)) return `${name} can be used only on a pipe from a file collector, as in in.${name}.`;
  if (called) return `${called.name} is a function. Put its arguments in brackets after it.`;
  const known = [
    ...[...scope.pipes, ...names.INTERNAL_VARIABLES.filter(({ exists }) => exists(scope))].map((each) => each.name),
    ...(scope.set ? attributeNames(names.pullPipes(scope)) : []),
    ...names.CONSTANTS,
  ];
  return unknown + suggestion(name, known);
}

export function attributeNames(owners: readonly Pick<ScopePipe, 'attributes'>[]): string[] {
  return owners.flatMap(({ attributes }) => attributes.map(({ name }) => name));
}
