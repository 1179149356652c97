/** The part of saxen that Millrace uses. The package has no types. */
declare module 'saxen' {
  export type Attributes = Readonly<Record<string, string | undefined>>;

  export class Parser {
    on(event: 'openTag', listener: (name: string, attributes: () => Attributes) => void): this;
    on(event: 'closeTag' | 'text' | 'cdata', listener: (text: string) => void): this;
    on(event: 'error', listener: (error: Error) => void): this;
    write(xml: string): this;
    end(): Error | null;
  }
}
