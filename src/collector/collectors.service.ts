import { Injectable } from '@nestjs/common';
import type { Collection, Collectors, Order } from '../engine/collecting/collectors.js';

@Injectable()
export class CollectorsService implements Collectors {
  open({ collector }: Order): Promise<Collection> {
    throw new Error(`No source of the kind ${collector.collects}`);
  }
}
