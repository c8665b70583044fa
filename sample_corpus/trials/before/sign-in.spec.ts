// Synthetic.
import { test, expect } from '@playwright/test';

test('sign-in', async ({ page }) => {
  await page.goto('/sign-in');
  await page.locator('#sign-in-submit').click();
  await expect(page.getByRole('status')).toHaveText('Welcome back');
});
