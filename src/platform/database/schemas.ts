/** Millrace's own tables. */
export const OWN_SCHEMA = 'millrace';

/** Users' records, in tables and columns that are named from ids. */
export const DATA_SCHEMA = 'millrace_data';

/** The job queue. */
export const JOBS_SCHEMA = 'millrace_jobs';
