import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { Request, RequestHandler } from 'express';
import Handlebars from 'handlebars';
import { Assets } from './assets.js';
import { csrfToken } from './csrf.js';
import { filesUnder, VIEWS_FOLDER } from './folders.js';
import { HELPERS, timeIn } from './helpers.js';
import { isHistoryRestore, isHtmx } from './htmx.js';

const EXTENSION = '.hbs';

export interface PageData {
  readonly title: string;
  readonly [name: string]: unknown;
}

/** Renders the templates in views/. Each is named by its path without the extension, and is also a partial. */
@Injectable()
export class Views {
  /** The zone in which the `time` helper shows times. */
  private timeZone = 'UTC';
  private readonly templates = new Map<string, Handlebars.TemplateDelegate>();

  constructor(private readonly assets: Assets) {
    const handlebars = Handlebars.create();
    handlebars.registerHelper({ ...HELPERS, time: (value: Date | string | null) => timeIn(this.timeZone, value) });
    for (const file of filesUnder(VIEWS_FOLDER).filter((path) => path.endsWith(EXTENSION))) {
      const name = relative(VIEWS_FOLDER, file).slice(0, -EXTENSION.length).replaceAll(sep, '/');
      // Indenting a partial would change users' text inside a textarea.
      const template = handlebars.compile(readFileSync(file, 'utf8'), { preventIndent: true });
      this.templates.set(name, template);
      handlebars.registerPartial(name, template);
    }
  }

  /** Templates cannot wait for the database, and another process may have changed the zone. */
  readonly followTimeZone: RequestHandler = ({ user }, _response, next) => {
    this.timeZone = user?.timeZone ?? this.timeZone;
    next();
  };

  fragment(name: string, data: object = {}): string {
    const template = this.templates.get(name);
    if (!template) throw new Error(`No template is named ${name}`);
    return template(data);
  }

  /** The centre of the shell: alone for an htmx request, and otherwise with the shell around it. */
  page(request: Request, name: string, data: PageData): string {
    const centreOnly = isHtmx(request) && !isHistoryRestore(request);
    return this.within(centreOnly ? 'layouts/centre' : 'layouts/shell', request, name, data);
  }

  /** A page without the shell, for someone who is not signed in. */
  card(request: Request, name: string, data: PageData): string {
    return this.within('layouts/card', request, name, data);
  }

  private within(layout: string, request: Request, name: string, data: PageData): string {
    // The token is made only if a template asks for it, because making one starts a session.
    const common = { actor: request.user, csrfToken: (): string => csrfToken(request) };
    const content = this.fragment(name, { ...common, ...data });
    return this.fragment(layout, { ...common, title: data.title, assets: this.assets, content });
  }
}
