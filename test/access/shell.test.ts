import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { SetupService } from '../../src/access/setup.service.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { PASSWORD, signInOn } from '../support/portal.js';
import { probePortal } from './probe.js';

const portal = await probePortal();
const browser = await launchBrowser();

async function newPage() {
  const context = await browser.newContext({
    baseURL: portal.baseUrl,
    viewport: { width: 1280, height: 720 },
    reducedMotion: 'reduce',
  });
  context.setDefaultTimeout(15_000);
  return context.newPage();
}

async function inShell() {
  const page = await newPage();
  const email = await portal.addUser('Designer');
  await page.goto('/');
  await signInOn(page, email);
  await page.getByText('Found 0').waitFor();
  return { page, email };
}

async function expectAccessibleInBothThemes(page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
}

const save = (page: Page) => page.evaluate(`htmx.ajax('POST', '/save', { swap: 'none' })`);

test('set-up, the shell and sign-in are accessible and break no policy', async () => {
  const page = await newPage();
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
  await page.goto(await portal.app.get(SetupService).issueLink(portal.baseUrl));
  await page.getByLabel('First name').fill('Ada');
  await page.getByLabel('Email').fill('ada@example.com');
  await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await page.getByLabel('Repeat password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByText('Hello, Ada').waitFor();
  await page.getByText('Found 0').waitFor();
  expect(errors).toEqual([]);
  await save(page);
  await page.getByRole('link', { name: 'Console' }).click();
  await page.getByText('The second.').waitFor();
  await expectAccessibleInBothThemes(page);
  await page.getByRole('button', { name: 'Ada' }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await expectAccessibleInBothThemes(page);

  const fresh = await probePortal();
  await page.goto(await fresh.app.get(SetupService).issueLink(fresh.baseUrl));
  await expectAccessibleInBothThemes(page);
});

test('links and Back change the centre alone, and a refusal changes nothing', async () => {
  const { page } = await inShell();
  await page.locator('#tabs').evaluate((tabs) => (tabs.innerHTML = '<input aria-label="Unsaved">'));
  await page.getByLabel('Unsaved').fill('kept');
  await page.getByRole('link', { name: 'Import' }).click();
  await page.getByRole('heading', { name: 'Editing' }).waitFor();
  await page.getByRole('link', { name: 'Console' }).click();
  await page.locator('.toast', { hasText: '<b>Two</b> problems.' }).waitFor();
  expect([page.url(), await page.title()]).toEqual([`${portal.baseUrl}/import`, 'Editing · Millrace']);
  expect(await page.locator('#main-links [aria-current]').innerText()).toBe('Import');
  await page.goBack();
  await page.getByRole('heading', { name: 'Viewing' }).waitFor();
  expect(await page.getByLabel('Unsaved').inputValue()).toBe('kept');
});

test('the repository follows the search box and the model, and keeps its folds', async () => {
  const { page } = await inShell();
  await page.getByRole('searchbox').focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.locator('#branch .tree-item').evaluate((link) => (link.textContent = 'Stale'));
  await save(page);
  await page.getByText('Saved “Café 表”.').waitFor();
  await page.getByText('Found 0').waitFor({ state: 'attached' });
  await page.getByText('Found 0').waitFor({ state: 'hidden' });
  await page.getByRole('searchbox').fill('inv');
  await page.getByText('Found 3').waitFor();
  expect(await page.locator('#branch').getAttribute('open')).not.toBeNull();
});

test('a lost connection and a lapsed session are told, and work goes on after signing in again', async () => {
  const { page, email } = await inShell();
  await page.context().setOffline(true);
  await save(page);
  await page.getByText('Millrace is not answering').waitFor();
  await page.context().setOffline(false);

  await portal.pool.query('delete from millrace.session');
  await save(page);
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'Sign in again' }).click();
  await signInOn(await opened, email);
  await page.getByText('Your session has ended').waitFor({ state: 'detached' });
  await save(page);
  await page.getByText('Saved').waitFor();
  expect(await page.locator('.toast.error').count()).toBe(0);
});
