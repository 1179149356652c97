/** A statement that changes a stored object directly, made to tell every process to look at the model again. */
export function behindTheModel(statement: string) {
  return `with told as (update millrace.model set revision = nextval('millrace.revision')) ${statement}`;
}
