import { Entity } from 'typeorm';
import { DiagramEntity } from '../diagram/diagram.entity.js';

@Entity('analysis_model')
export class AnalysisModelEntity extends DiagramEntity {}
