import { writeHtml } from '../../formats/export/write-html.js';
import { EXPORT_FORMATS } from '../../formats/write-table.js';

export const FILE_FORMATS = { ...EXPORT_FORMATS, html: { label: 'HTML', extension: 'html', write: writeHtml } };
