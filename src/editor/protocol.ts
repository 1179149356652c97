// What the server tells the editor in the browser, which imports these types.

export interface Change {
  readonly from: number;
  readonly to: number;
  readonly insert: string;
}

export interface Fix {
  readonly label: string;
  readonly changes: readonly Change[];
}

export interface Mistake {
  readonly from: number;
  readonly to: number;
  readonly message: string;
  readonly fixes: readonly Fix[];
  /** The expression can be saved and run as it is. */
  readonly isWarning?: true;
}

export interface Member {
  readonly name: string;
  /** In quotes, where it needs them. */
  readonly written: string;
  readonly detail: string;
}

/** A name that a dot can follow. */
export interface Owner {
  readonly name: string;
  readonly detail: string;
  readonly members: readonly Member[];
  /** Its members are also offered by their bare names, as a spreadsheet's columns are known. */
  readonly offersMembers: boolean;
}

export interface Word {
  readonly name: string;
  readonly detail: string;
}

export interface FunctionHelp {
  readonly name: string;
  readonly forms: readonly (readonly { readonly name: string; readonly repeats: boolean }[])[];
  readonly help: string;
  readonly example: { readonly expression: string; readonly result: string };
  /** What spreadsheets call it, where that differs. */
  readonly aliases: readonly string[];
}

/** Everything that can be named where one expression stands. */
export interface Names {
  readonly owners: readonly Owner[];
  readonly words: readonly Word[];
  readonly variables: readonly Word[];
  readonly sequences: readonly Member[];
  readonly functions: readonly FunctionHelp[];
}
