/** Millrace's own tables. */
export const OWN_SCHEMA = 'millrace';

/** Users' records, in tables and columns that are named from ids. */
export const DATA_SCHEMA = 'millrace_data';

/** The job queue. */
export const JOBS_SCHEMA = 'millrace_jobs';

export const ALL_SCHEMAS = [OWN_SCHEMA, DATA_SCHEMA, JOBS_SCHEMA] as const;

/** It holds nothing, and exists only until a backup has been restored whole. */
export const RESTORING_SCHEMA = 'millrace_restoring';
