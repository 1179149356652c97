import { Controller, Get, Module, Post, Query, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { AccessWebModule } from '../../src/access/access-web.module.js';
import { Acting, Requires } from '../../src/access/guard.js';
import { AuditModule } from '../../src/platform/audit/audit.module.js';
import type { Context } from '../../src/platform/context.js';
import { DatabaseModule } from '../../src/platform/database/database.module.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { UserError } from '../../src/platform/user-error.js';
import { trigger } from '../../src/platform/web/htmx.js';
import { Views } from '../../src/platform/web/views.js';
import { WebModule } from '../../src/platform/web/web.module.js';
import { createWebApplication } from '../../src/portal/create-portal.js';
import { testPortal } from '../support/portal.js';

let views: { page(request: Request, name: string, data: object): string };

/** Routes that use each part of the frame, so that its tests depend on no real screen. */
@Controller()
class ProbeController {
  @Get(['', 'view'])
  @Requires('view')
  view(@Req() request: Request, @Acting() { actor }: Context) {
    return views.page(request, 'platform/error', { title: 'Viewing', message: `Hello, ${actor.name}` });
  }

  @Get(['edit', 'import'])
  @Requires('edit')
  edit(@Req() request: Request) {
    return views.page(request, 'platform/error', { title: 'Editing' });
  }

  @Get('design')
  @Requires('design')
  design() {
    return 'done';
  }

  @Get('administer')
  @Requires('administer')
  administer() {
    return 'done';
  }

  @Get('unmarked')
  unmarked() {
    return 'done';
  }

  @Get('repository')
  @Requires('view')
  repository(@Query('q') q: string) {
    return `<ul class="tree"><li><details id="branch" open><summary>Tables <span class="tree-count">1</span></summary>
      <ul><li><a class="tree-item" href="/view">Found ${q.length}</a></li></ul></details></li></ul>`;
  }

  @Post('save')
  @Requires('view')
  save(@Res() response: Response) {
    trigger(response, { toast: 'Saved “Café 表”.' });
    trigger(response, { 'model-changed': true });
    response.status(204).end();
  }

  @Get(['refusal', 'console'])
  @Requires('view')
  refusal() {
    throw new UserError('<b>Two</b> problems.', ['The first.', 'The second.']);
  }

  @Get('fault')
  @Requires('view')
  fault() {
    throw new Error('relation "millrace_data.t1" does not exist');
  }
}

@Module({ imports: [WebModule, AccessWebModule, AuditModule], controllers: [ProbeController] })
class ProbeModule {}

export async function probePortal() {
  const portal = await testPortal((settings, url) =>
    createWebApplication({
      module: ProbeModule,
      imports: [DatabaseModule.forRoot(url)],
      global: true,
      providers: [{ provide: SETTINGS, useValue: settings }],
      exports: [SETTINGS],
    }),
  );
  views = portal.app.get(Views);
  return portal;
}
