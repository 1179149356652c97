import { Entity } from 'typeorm';
import { RootEntity } from '../model/root.entity.js';

@Entity('application')
export class ApplicationEntity extends RootEntity {}
