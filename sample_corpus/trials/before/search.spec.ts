// Synthetic.
import { test, expect } from '@playwright/test';

test('search', async ({ page }) => {
  await page.goto('/search');
  await page.locator('#search-submit').click();
  await expect(page.getByRole('status')).toHaveText('3 results');
});
