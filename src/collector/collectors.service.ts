import { Inject, Injectable } from '@nestjs/common';
import type { Datasource } from '../datasource/datasource.type.js';
import { DatasourcesService } from '../datasource/datasources.service.js';
import type { Collection, Collectors, Order } from '../engine/collecting/collectors.js';
import type { Definitions } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import { refusal } from '../model/problems.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import type { CollectorDefinition } from './collector.type.js';

/** Gives runs their collectors' records. Each kind's code is loaded on first need, so that commands start fast. */
@Injectable()
export class CollectorsService implements Collectors {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly datasources: DatasourcesService,
  ) {}

  async open(order: Order): Promise<Collection> {
    const { settings, datasources } = this;
    const [model, collector] = [order.model as Definitions, order.collector as CollectorDefinition];
    const context = { ...order.context, db: order.tracker.db };
    requireComplete(model, collector);
    switch (collector.collects) {
      case 'file':
        return (await import('./file/file-collection.js')).FileCollection.open(order, settings);
      case 'database':
        return (await import('./database/database-collection.js')).databaseCollection(order, (work) =>
          datasources.withDatabase(context, datasourceOf(model, collector), order.tracker.signal, work),
        );
      case 'http': {
        const client = await datasources.http(context, model, datasourceOf(model, collector));
        return new (await import('./http/http-collection.js')).HttpCollection(order, settings, client);
      }
    }
  }
}

/** The engine has checked its expressions, but knows nothing of its other fields. */
export function requireComplete(model: Definitions, collector: CollectorDefinition): void {
  const place = { tableId: collector.id, objectId: collector.id };
  const problems = (typeOfTable(collector).problems?.(model, collector) ?? []).map((each) => ({ ...each, ...place }));
  if (problems.length > 0)
    throw refusal(`${collector.name} cannot be read until these errors are corrected.`, problems, model);
}

/** For a collector that is complete. */
export function datasourceOf(model: Definitions, collector: CollectorDefinition): Datasource {
  return model.datasources.get(Reflect.get(collector, 'datasourceId') as number) as Datasource;
}
