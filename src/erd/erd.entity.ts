import { Entity } from 'typeorm';
import { DiagramEntity } from '../diagram/diagram.entity.js';

@Entity('erd')
export class ErdEntity extends DiagramEntity {}
