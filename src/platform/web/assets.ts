import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Injectable } from '@nestjs/common';
import express, { type Router } from 'express';
import { filesUnder, packageFile, PUBLIC_FOLDER } from './folders.js';

const HTMX = packageFile('htmx.org/dist/htmx.min.js');
const ECHARTS = packageFile('echarts/dist/echarts.common.min.js');
const DAGRE = packageFile('@dagrejs/dagre');
const FONT = packageFile('@fontsource-variable/inter/index.css');

/** The build bundles it, beside dist/src. */
const EDITOR = fileURLToPath(new URL('../../../editor/main.js', import.meta.url));

/** These come first, so that a screen's own sheet can override them. */
const BASE_SHEETS = ['tokens.css', 'base.css', 'controls.css', 'components.css', 'shell.css', 'tree.css', 'toasts.css'];

/** What browsers load. The addresses hold a digest of the content, so they can be cached for good. */
@Injectable()
export class Assets {
  readonly root = `/assets/${digest([HTMX, ECHARTS, DAGRE, FONT, EDITOR, ...filesUnder(PUBLIC_FOLDER)])}`;
  readonly htmx = `${this.root}/htmx/htmx.min.js`;
  readonly scripts = listed('js').map((name) => `${this.root}/js/${name}`);
  readonly styleSheets = [
    `${this.root}/inter/index.css`,
    ...[...new Set([...BASE_SHEETS, ...listed('css')])].map((name) => `${this.root}/css/${name}`),
  ];

  router(): Router {
    const options = { immutable: true, maxAge: '1y', index: false, redirect: false };
    return express
      .Router()
      .use(`${this.root}/htmx`, express.static(dirname(HTMX), options))
      .use(`${this.root}/echarts`, express.static(dirname(ECHARTS), options))
      .use(`${this.root}/dagre`, express.static(dirname(DAGRE), options))
      .use(`${this.root}/inter`, express.static(dirname(FONT), options))
      .use(`${this.root}/editor`, express.static(dirname(EDITOR), options))
      .use(this.root, express.static(PUBLIC_FOLDER, options));
  }
}

function listed(kind: 'css' | 'js'): string[] {
  return readdirSync(join(PUBLIC_FOLDER, kind))
    .filter((name) => name.endsWith(`.${kind}`))
    .sort();
}

function digest(files: readonly string[]): string {
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 12);
}
