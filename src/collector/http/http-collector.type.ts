import { datasourceKind, datasourceProblem } from '../../datasource/datasource-kind.js';
import { needed, PATIENCE } from '../../datasource/fields.js';
import { BODY_TYPES } from '../../datasource/http/request.js';
import type { Plain, TableDefinition } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import { under } from '../../property-tab/common.js';
import type { Declaration, Field } from '../../property-tab/declaration.js';
import { choiceKind, wholeNumberKind } from '../../property-tab/kinds/simple.js';
import { templateKind } from '../../property-tab/kinds/template.js';
import { collectorType } from '../collector.type.js';
import { collectorSections, lineKind, optional, readOption } from '../fields.js';
import { HttpCollectorEntity, type Paging } from './http-collector.entity.js';

export type HttpCollectorDefinition = TableDefinition & Plain<HttpCollectorEntity> & { readonly collects: 'http' };

const PAGING: Record<Paging, { label: string }> = {
  none: { label: 'None' },
  linkHeader: { label: 'Link header' },
  nextUrl: { label: 'Next URL in the reply' },
  cursor: { label: 'Cursor in the reply' },
  page: { label: 'Page number' },
  offset: { label: 'Offset' },
};

const IN_REPLY: Paging[] = ['nextUrl', 'cursor'];
const BY_PARAMETER: Paging[] = ['cursor', 'page', 'offset'];

function pagedBy(ways: readonly Paging[]): Pick<Field, 'shownWhen'> {
  return {
    shownWhen: { description: `paging by ${ways.join(' or ')}`, test: ({ paging }) => ways.includes(paging as Paging) },
  };
}

const POSTED: Pick<Field, 'shownWhen'> = {
  shownWhen: { description: 'the method POST', test: ({ method }) => method === 'post' },
};

const HTTP_COLLECTOR: Declaration = {
  name: 'http-collector',
  label: 'HTTP Collector',
  icon: 'cloud-download',
  toolbar: 'collector/toolbar',
  sections: collectorSections(
    {
      title: 'Request',
      fields: [
        optional(
          'datasourceId',
          'Datasource',
          'The web service to read. Only an administrator can add one.',
          datasourceKind('http'),
        ),
        optional(
          'method',
          'Method',
          'A POST must only read, as a search does: it is also sent by Preview, and may be sent again.',
          choiceKind({ get: { label: 'GET' }, post: { label: 'POST' } }),
          { default: 'get', redraws: true },
        ),
        optional(
          'url',
          'URL',
          'What follows the Base URL, such as orders?since=${toString(_fromDate, "yyyy-MM-dd")}.',
          templateKind,
        ),
        optional(
          'headers',
          'Headers',
          "Name: value, one a line. %USERNAME% and %PASSWORD% stand for the datasource's.",
          templateKind,
        ),
        optional(
          'bodyType',
          'Body Type',
          'It sets the Content-Type, and how values are escaped.',
          choiceKind(BODY_TYPES),
          { default: 'json', ...POSTED },
        ),
        optional('body', 'Body', 'Such as {"ids": ${_keyList}}.', templateKind, POSTED),
        ...PATIENCE,
      ],
    },
    {
      title: 'Reply',
      fields: [
        optional(
          'replyType',
          'Reply Type',
          'Automatic tells it from the content.',
          choiceKind({
            automatic: { label: 'Automatic' },
            json: { label: 'JSON' },
            xml: { label: 'XML' },
            csv: { label: 'CSV' },
          }),
          { default: 'automatic', redraws: true },
        ),
        readOption('recordPath', {
          shownWhen: { description: 'JSON and XML', test: ({ replyType }) => replyType !== 'csv' },
        }),
        optional(
          'paging',
          'Paging',
          'How the next page is found. Page number and Offset go on until a page is empty.',
          choiceKind(PAGING),
          { default: 'none', redraws: true },
        ),
        optional(
          'nextPath',
          'Next Path',
          'Where it stands in the reply: meta.next in JSON, or feed/next in XML.',
          lineKind,
          pagedBy(IN_REPLY),
        ),
        optional(
          'pagingParameter',
          'Paging Parameter',
          "The URL's parameter that carries it, such as page.",
          lineKind,
          pagedBy(BY_PARAMETER),
        ),
        optional(
          'startAt',
          'Start At',
          'Left blank, page 1 or offset 0.',
          wholeNumberKind(0, 1_000_000_000),
          pagedBy(['page', 'offset']),
        ),
        optional(
          'maximumPages',
          'Maximum Pages',
          'A source with more fails the run: it is never cut short.',
          wholeNumberKind(1, 1_000_000),
          { default: 10_000, ...pagedBy(['linkHeader', 'nextUrl', ...BY_PARAMETER]) },
        ),
        ...under(
          { title: 'Reader Options', folded: true },
          (['encoding', 'decimal', 'dateFormat', 'timeZone'] as const).map((name) => readOption(name)),
        ),
      ],
    },
  ),
};

export const HTTP_COLLECTOR_TYPE: ObjectType<HttpCollectorDefinition> = {
  ...collectorType<HttpCollectorDefinition>('http', (model, { datasourceId, paging, nextPath, pagingParameter }) => [
    ...datasourceProblem(model, datasourceId, 'http'),
    ...(IN_REPLY.includes(paging) ? needed(nextPath, 'nextPath', 'Next Path') : []),
    ...(BY_PARAMETER.includes(paging) ? needed(pagingParameter, 'pagingParameter', 'Paging Parameter') : []),
  ]),
  declaration: HTTP_COLLECTOR,
  extension: HttpCollectorEntity,
};
