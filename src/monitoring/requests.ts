import { EventEmitter, once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Request } from 'express';
import { faultLog } from '../platform/web/fault-log.js';

/** Under the 30 seconds that Kubernetes and the Compose file allow before they kill. */
const GRACE_MS = 25_000;

export interface Answered {
  readonly method: string;
  /** The pattern, such as `/tables/:id`. An address itself may hold a token or a record's values. */
  readonly route: string;
  readonly status: number;
  readonly milliseconds: number;
}

/** Follows the requests in hand, to log and count them, and to let them finish before the portal stops. */
@Injectable()
export class Requests extends EventEmitter<{ answered: [Answered]; idle: [] }> implements OnModuleInit {
  private readonly inHand = new Set<ServerResponse>();

  constructor(private readonly host: HttpAdapterHost) {
    super();
  }

  onModuleInit(): void {
    this.server.prependListener('request', (request, response) => this.follow(request, response));
  }

  /** Takes no more connections, and waits for the requests in hand. */
  async finish(): Promise<void> {
    this.server.close();
    for (const response of this.inHand) response.shouldKeepAlive = false;
    if (this.inHand.size === 0) return;
    await once(this, 'idle', { signal: AbortSignal.timeout(GRACE_MS) }).catch(() =>
      faultLog.warn({ requests: this.inHand.size }, 'Cutting off requests that have not finished'),
    );
  }

  private get server(): Server {
    return this.host.httpAdapter.getHttpServer() as Server;
  }

  private follow(request: IncomingMessage, response: ServerResponse): void {
    const began = performance.now();
    this.inHand.add(response);
    if (!this.server.listening) response.shouldKeepAlive = false;
    response.once('close', () => {
      const { method, route, user } = request as Omit<Request, 'route'> & { route?: { path: string } };
      const milliseconds = Math.round((performance.now() - began) * 10) / 10;
      const answered = { method, route: route?.path ?? 'other', status: response.statusCode, milliseconds };
      faultLog.debug({ ...answered, userId: user?.id }, 'Answered a request');
      this.emit('answered', answered);
      this.inHand.delete(response);
      if (this.inHand.size === 0) this.emit('idle');
    });
  }
}
