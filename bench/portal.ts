import { once } from 'node:events';
import { openAsBlob } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { basename } from 'node:path';
import { finished } from 'node:stream/promises';

/** A signed-in browser, without the drawing. */
export class Portal {
  private cookie = '';
  private token = '';

  private constructor(private readonly baseUrl: string) {}

  static async signIn(baseUrl: string, account: Record<string, string>): Promise<Portal> {
    const portal = new Portal(baseUrl);
    await portal.get('/sign-in');
    await portal.post('/sign-in', account);
    await portal.get('/');
    return portal;
  }

  /** For a real browser to share the session. */
  get sessionCookie(): { name: string; value: string; url: string } {
    const [name = '', value = ''] = this.cookie.split('=');
    return { name, value, url: this.baseUrl };
  }

  get(path: string): Promise<string> {
    return this.send(path, {});
  }

  /** As htmx asks for it: without the shell around it. */
  fragment(path: string): Promise<string> {
    return this.send(path, { headers: { 'HX-Request': 'true' } });
  }

  /** A fragment, not decoded. `fetch` takes a third as much processor time as the portal does, and they share the cores. */
  async receive(path: string): Promise<void> {
    const request = get(this.baseUrl + path, { headers: { cookie: this.cookie, 'HX-Request': 'true' } });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    await finished(response.resume());
    if (response.statusCode !== 200) throw new Error(`${path} gave ${response.statusCode}`);
  }

  post(path: string, fields: Record<string, string> | [string, string][] = {}): Promise<string> {
    return this.send(path, { method: 'POST', body: new URLSearchParams(fields) });
  }

  /** For a body too large to hold. */
  stream(path: string): Promise<Response> {
    return fetch(this.baseUrl + path, { headers: { cookie: this.cookie } });
  }

  postJson(path: string, body: unknown): Promise<string> {
    return this.send(path, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });
  }

  async upload(path: string, file: string, name = basename(file)): Promise<string> {
    const body = new FormData();
    body.append('file', await openAsBlob(file), name);
    return this.send(path, { method: 'POST', body });
  }

  private async send(path: string, init: RequestInit & { headers?: Record<string, string> }): Promise<string> {
    const headers = { cookie: this.cookie, 'X-CSRF-Token': this.token, ...init.headers };
    const response = await fetch(this.baseUrl + path, { ...init, headers, redirect: 'manual' });
    const text = await response.text();
    if (response.status >= 400) throw new Error(`${path} gave ${response.status}: ${text.slice(-600)}`);
    this.cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? this.cookie;
    this.token = /name="_csrf" value="(\w+)"/.exec(text)?.[1] ?? this.token;
    return text;
  }
}
