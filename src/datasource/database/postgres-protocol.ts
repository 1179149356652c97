import type pg from 'pg';
import type { Text } from './session.js';

export interface Prepared {
  readonly text: string;
  readonly types: readonly number[];
}

export interface Description {
  readonly parameterTypes: readonly number[];
  readonly fields: readonly pg.FieldDef[];
}

export interface Execution {
  readonly statement: Prepared;
  readonly values: readonly Text[];
}

/** The messages that `pg` passes to the query in hand. */
interface Handlers {
  handleRowDescription?(message: { fields: pg.FieldDef[] }): void;
  handleCommandComplete?(message: { text: string }): void;
}

/** Sends messages of the extended protocol, which `pg` has no call for, and waits until the server has dealt with all. */
function exchange(client: pg.Client, send: (connection: pg.Connection) => void, handlers: Handlers): Promise<void> {
  const ignore = (): void => undefined;
  return new Promise((resolve, reject) => {
    client.query({
      submit: (connection: pg.Connection): void => {
        connection.stream.cork();
        send(connection);
        connection.sync();
        connection.stream.uncork();
      },
      handleRowDescription: ignore,
      handleDataRow: ignore,
      handleEmptyQuery: ignore,
      handleCommandComplete: ignore,
      handleCopyData: ignore,
      handleCopyInResponse: () => reject(new Error('A statement cannot be COPY')),
      handleError: reject,
      handleReadyForQuery: () => resolve(),
      ...handlers,
    });
  });
}

function parse(connection: pg.Connection, { text, types }: Prepared): void {
  connection.parse({ name: '', text, types: types.map(String) }, true);
}

/** Runs nothing. The server refuses text that is not exactly one statement. */
export async function describe(client: pg.Client, statement: Prepared): Promise<Description> {
  let description: Description = { parameterTypes: [], fields: [] };
  const noteTypes = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    description = { ...description, parameterTypes: dataTypeIDs };
  };
  client.connection.once('parameterDescription', noteTypes);
  await exchange(
    client,
    (connection) => {
      parse(connection, statement);
      connection.describe({ type: 'S', name: '' }, true);
    },
    { handleRowDescription: ({ fields }) => (description = { ...description, fields }) },
  ).finally(() => client.connection.off('parameterDescription', noteTypes));
  return description;
}

/** Runs them in order, in one round trip. `completed` is told how many rows each changed. */
export function executeAll(
  client: pg.Client,
  executions: readonly Execution[],
  completed: (changed: number) => void,
): Promise<void> {
  const send = (connection: pg.Connection): void => {
    let parsed: Prepared | undefined;
    for (const { statement, values } of executions) {
      if (statement !== parsed) parse(connection, (parsed = statement));
      connection.bind({ values: values as Text[] }, true);
      connection.execute({}, true);
    }
  };
  return exchange(client, send, { handleCommandComplete: ({ text }) => completed(Number(/\d+$/.exec(text) ?? 0)) });
}
