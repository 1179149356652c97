import type { Filled, Value } from '../../datasource/http/fill.js';
import type { HttpRequest } from '../../datasource/http/request.js';
import type { Computed } from '../../engine/analysis/evaluator.js';
import type { Ask, Piece } from '../../engine/collecting/ask.js';
import { isNumber } from '../../platform/value-type.js';
import type { HttpCollectorDefinition } from './http-collector.type.js';

/** The request for the first page. */
export function firstRequest(collector: HttpCollectorDefinition, pieces: Ask['pieces']): HttpRequest {
  const { method, bodyType, paging, pagingParameter, startAt } = collector;
  const start = paging === 'page' || paging === 'offset' ? (startAt ?? Number(paging === 'page')) : undefined;
  return {
    method: method.toUpperCase(),
    // There `_url` is the Base URL, which the rest follows anyway.
    url: filled(/^\s*\$\{\s*_url\s*\}/i.test(collector.url ?? '') ? pieces.url?.slice(2) : pieces.url),
    headers: filled(pieces.headers),
    body: filled(pieces.body),
    bodyType,
    query: start === undefined ? {} : { [pagingParameter ?? '']: String(start) },
  };
}

function filled(pieces: readonly Piece[] = []): Filled {
  return pieces.map((piece) => (typeof piece === 'string' ? piece : valueOf(piece)));
}

/** A list has commas between its items, and is an array outside quotes in JSON. */
function valueOf(computed: Computed): Value {
  const { type } = computed;
  const isBare = type === 'trueFalse' || (type !== 'null' && isNumber(type));
  const json = (text: string | null): string => (isBare ? (text ?? 'null') : JSON.stringify(text));
  return 'items' in computed
    ? { text: computed.items.join(), json: `[${computed.items.map(json).join()}]` }
    : { text: computed.value, json: json(computed.value) };
}
