// Synthetic.
import { test, expect } from '@playwright/test';

test('search', async ({ page }) => {
  await page.goto('/search');
  await page.waitForLoadState('networkidle');
  await page.keyboard.press('Escape');
  await page.waitForTimeout(500);
  await page.getByRole('button', { name: 'Search' }).click();
  await expect(page.getByRole('status')).toBeVisible();
});
