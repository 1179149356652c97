import type { Collector } from '../engine/collecting/collector.js';
import type { Attribute, Model } from '../engine/model.js';
import { AmbiguousFileError } from '../formats/ambiguous-file-error.js';
import type { ReadOptions } from '../formats/read-options.js';
import type { FileAttribute, Load, ReadRequest } from '../formats/table-reader.js';
import { scratchFolder } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { OPTION_LABELS, type CollectorOption } from './options.js';

export type Reading = Omit<ReadRequest, 'path' | 'fileName'>;

/** How a collector's files or replies are read. The Preview and the run must agree. */
export function readingOf(collector: Collector, model: Model, settings: Settings, optional = false): Reading {
  const chosen = Object.keys(OPTION_LABELS).map((name) => [name, Reflect.get(collector, name) ?? undefined] as const);
  return {
    options: Object.fromEntries(chosen) satisfies ReadOptions,
    systemTimeZone: model.system.timeZone,
    scratchFolder: scratchFolder(settings),
    attributes: collector.attributes.map((attribute) => ({ typeInferred: false, ...attribute, optional })),
  };
}

/** A load gives back the very attributes that it was given. */
export function attributeIdsOf({ attributes }: Load): number[] {
  return (attributes as readonly (FileAttribute & Attribute)[]).map(({ id }) => id);
}

/** The reader's refusal as the collector's, with the field that settles a doubt. */
export function refusalOf(collector: Collector, error: UserError): UserError {
  const field = error instanceof AmbiguousFileError && error.option in collector && (error.option as CollectorOption);
  const remedy = field ? ` Set ${OPTION_LABELS[field]} on its tab, or answer in its Preview.` : '';
  return new UserError(`${collector.name}: ${error.message}${remedy}`, error.details);
}
