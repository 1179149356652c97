import { datasourceKind, datasourceProblem } from '../../datasource/datasource-kind.js';
import { PATIENCE, type Remark } from '../../datasource/fields.js';
import { BODY_TYPES } from '../../datasource/http/request.js';
import { REPLY } from '../../engine/exporting/exporter.js';
import { isComputed, pullPipes } from '../../engine/model.js';
import type { Plain } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import { findNamed } from '../../platform/names.js';
import { expression } from '../../property-tab/common.js';
import type { Declaration, Field } from '../../property-tab/declaration.js';
import { choiceKind, multilineKind, ruleKind, TEXT, wholeNumberKind } from '../../property-tab/kinds/simple.js';
import { checkRetention, RETENTION, RETENTION_IMPLICATIONS, retentionRisks } from '../../table/retention.section.js';
import { exporterType, type ExporterDefinition } from '../exporter.type.js';
import { exporterSections, template } from '../fields.js';
import { HttpExporterEntity } from './http-exporter.entity.js';

export type HttpExporter = ExporterDefinition & Plain<HttpExporterEntity>;

/** Where an Envelope holds its batch. */
export const RECORDS = '%RECORDS%';

const METHODS = Object.fromEntries(
  ['POST', 'PUT', 'PATCH', 'DELETE', 'GET'].map((label) => [label.toLowerCase(), { label }]),
);

const WITH_BODY: Field['shownWhen'] = {
  description: 'requests other than GET',
  test: ({ method }) => method !== 'get',
};

const ENVELOPE = TEXT.refine(
  (text) => text.split(RECORDS).length === 2,
  `must hold ${RECORDS} once, where the records go.`,
).refine((text) => !text.includes('${'), 'is plain text, so it cannot hold ${…}.');

const HTTP_EXPORTER: Declaration = {
  name: 'http-exporter',
  label: 'HTTP Exporter',
  icon: 'send',
  toolbar: 'exporter/toolbar',
  sections: exporterSections(
    [
      {
        title: 'Request',
        fields: [
          {
            property: 'datasourceId',
            label: 'Datasource',
            help: 'The server to send to.',
            kind: datasourceKind('http'),
            default: null,
          },
          {
            property: 'method',
            label: 'Method',
            help: 'A POST or a PATCH that may have arrived is retried only if it has an Idempotency-Key header.',
            kind: choiceKind(METHODS),
            default: 'post',
            redraws: true,
          },
          template('url', 'URL', "It follows the datasource's Base URL, such as invoices/${in.Id}.", { key: 'url' }),
          template('headers', 'Headers', 'One a line, such as X-Api-Key: %PASSWORD%.'),
          {
            property: 'bodyType',
            label: 'Body Type',
            help: 'It sets the Content-Type, and how values are escaped.',
            kind: choiceKind(BODY_TYPES),
            default: 'json',
            shownWhen: WITH_BODY,
          },
          template('body', 'Body', 'For each record, such as {"id": ${in.Id}}. Left blank, the record as JSON.', {
            shownWhen: WITH_BODY,
          }),
          {
            property: 'batchSize',
            label: 'Batch Size',
            help: 'The most records in one request. Left blank, each record has a request of its own.',
            kind: wholeNumberKind(1, 100_000),
            default: null,
            redraws: true,
            shownWhen: WITH_BODY,
          },
          {
            property: 'envelope',
            label: 'Envelope',
            help: `What surrounds a batch's bodies, such as {"items": [${RECORDS}]}. Left blank, JSON is an array.`,
            kind: { ...multilineKind, schema: ENVELOPE },
            default: null,
            shownWhen: { description: 'exporters with a Batch Size', test: ({ batchSize }) => batchSize !== undefined },
          },
        ],
      },
      {
        title: 'Replies',
        folded: true,
        fields: [
          expression(
            'successExpression',
            'Success Expression',
            'For a server that reports errors in its reply, such as _success && !contains(_response, "error").',
            { kind: ruleKind },
          ),
          {
            property: 'onFailure',
            label: 'On Failure',
            help: 'With Continue, a failed request is a warning, and its records are stored with _success false.',
            kind: choiceKind({ stop: { label: 'Stop' }, continue: { label: 'Continue' } }),
            default: 'stop',
          },
          ...PATIENCE,
        ],
      },
    ],
    [{ ...RETENTION, fields: RETENTION.fields?.filter(({ property }) => !property.includes('Superseded')) }],
  ),
  implications: RETENTION_IMPLICATIONS.filter(({ key }) => key === 'retainAll'),
  check: checkRetention,
  risks: retentionRisks,
};

/** Whether the record itself is the body. */
export function sendsRecord({ body, method, batchSize }: HttpExporter): boolean {
  return body === null && (batchSize !== null || !['get', 'delete'].includes(method));
}

function problemsOf(exporter: HttpExporter): Remark[] {
  const { attributes, bodyType } = exporter;
  const clashes = Object.values(REPLY).flatMap(({ name }) =>
    findNamed(attributes, name)
      ? { property: 'attributes', message: `${name} holds the reply, so no attribute can have that name.` }
      : [],
  );
  const hasRecord = !isComputed(exporter) || attributes.length + pullPipes(exporter).length > 0;
  const lacksBody = sendsRecord(exporter) && (bodyType !== 'json' || !hasRecord);
  return [
    ...clashes,
    ...(lacksBody ? [{ property: 'body', message: 'Body is needed, unless it is to be a record as JSON.' }] : []),
  ];
}

export const HTTP_EXPORTER_TYPE: ObjectType<HttpExporter> = {
  ...exporterType<HttpExporter>('http', (model, exporter) => [
    ...datasourceProblem(model, exporter.datasourceId, 'http'),
    ...problemsOf(exporter),
  ]),
  declaration: HTTP_EXPORTER,
  extension: HttpExporterEntity,
  summary: (model, { datasourceId }) => model.datasources.get(datasourceId ?? 0)?.name ?? '',
};
