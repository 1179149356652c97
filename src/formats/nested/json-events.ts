import { type ParsedTokenInfo, Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { place } from '../file-problems.js';
import { MAX_NESTING, MAX_ROW_LENGTH } from '../limits.js';
import { WrongGuess } from '../table-source.js';
import type { TextFile } from '../text-file.js';

const LINE_FEED = 0x0a;

export type JsonScalar = 'string' | 'number' | 'boolean' | 'null';

/** `key` is absent in a list and at the top. `depth` counts the lists and objects around. */
export interface JsonListener {
  open(isList: boolean, key: string | undefined, depth: number, line: number): void;
  close(isList: boolean, depth: number): void;
  scalar(kind: JsonScalar, text: string, key: string | undefined, depth: number, line: number): void;
}

/** Keeps a number as it was written, so that no digit is lost. */
class ExactTokenizer extends Tokenizer {
  written = '';

  protected override parseNumber(text: string): number {
    this.written = text;
    return 0;
  }
}

/** Feeds one JSON value, or several in a row, to a listener, and yields the fraction read after each chunk. */
export async function* streamJson(file: TextFile, fileName: string, listener: JsonListener): AsyncIterable<number> {
  const tokenizer = new ExactTokenizer({ separator: '' });
  // It selects nothing, and so only checks the grammar.
  const grammar = new TokenParser({ separator: '', paths: [], keepStack: false });
  const inList: boolean[] = [];
  let line = 1;
  let key: string | undefined;
  let sinceToken = 0;
  const refusal = (reason: string): UserError => new UserError(`${place(fileName, line)}: ${reason}.`);
  const scalar = (kind: JsonScalar, text: string): void => {
    listener.scalar(kind, text, key, inList.length, line);
    key = undefined;
  };

  tokenizer.onToken = (info: ParsedTokenInfo): void => {
    grammar.write(info);
    sinceToken = 0;
    switch (info.token) {
      case TokenType.STRING:
        if (key === undefined && inList.at(-1) === false) key = info.value as string;
        else scalar('string', info.value as string);
        return;
      case TokenType.NUMBER:
        return scalar('number', tokenizer.written);
      case TokenType.TRUE:
      case TokenType.FALSE:
        return scalar('boolean', info.value ? 'true' : 'false');
      case TokenType.NULL:
        return scalar('null', '');
      case TokenType.LEFT_BRACE:
      case TokenType.LEFT_BRACKET:
        if (inList.length >= MAX_NESTING) throw refusal(`values are nested deeper than the limit of ${MAX_NESTING}`);
        listener.open(info.token === TokenType.LEFT_BRACKET, key, inList.length, line);
        inList.push(info.token === TokenType.LEFT_BRACKET);
        key = undefined;
        return;
      case TokenType.RIGHT_BRACE:
      case TokenType.RIGHT_BRACKET:
        return listener.close(inList.pop() === true, inList.length);
      default:
    }
  };

  for await (const { text, isLast, fractionRead } of file.chunks()) {
    const bytes = Buffer.from(text);
    sinceToken += text.length;
    try {
      // The tokenizer counts no lines, so it gets one at a time.
      for (let start = 0; start < bytes.length;) {
        const end = bytes.indexOf(LINE_FEED, start) + 1;
        tokenizer.write(bytes.subarray(start, end || bytes.length));
        if (end) line++;
        start = end || bytes.length;
      }
      if (isLast && inList.length > 0) throw refusal('the JSON stops before its end, so the file is incomplete');
      if (isLast) tokenizer.end();
    } catch (error) {
      if (error instanceof UserError || error instanceof WrongGuess) throw error;
      const found = /^Unexpected [^"]*("[^]{1,40}?")/.exec((error as Error).message)?.[1];
      throw refusal(`this is not valid JSON${found ? `, since ${found} is out of place` : ''}`);
    }
    if (sinceToken > MAX_ROW_LENGTH)
      throw refusal(`a value is longer than the limit of ${formatCount(MAX_ROW_LENGTH)} characters`);
    yield fractionRead;
  }
}
