// Synthetic.
import { test, expect } from '@playwright/test';

test('search', async ({ page }) => {
  await page.goto('/search');
  await page.getByRole('button', { name: 'Search' }).click();
  await expect(page.getByRole('status')).toHaveText('3 results');
});
