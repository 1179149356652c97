import { childList, userList } from '../property-tab/common.js';
import type { Section } from '../property-tab/declaration.js';

export const ERDS: Section = { ...userList('ERDs', 'erd'), footer: 'diagram/sections/around-erd' };

export const RELATIONS: Section = { ...childList('Relations', 'relationship'), partial: 'relationship/section' };

export const ANALYSIS_MODELS: Section = {
  ...userList('Analysis Models', 'analysis-model'),
  footer: 'diagram/sections/around-analysis-model',
};
