// Synthetic.
import { test, expect } from '@playwright/test';

test('checkout', async ({ page }) => {
  await page.goto('/checkout');
  await page.locator('#checkout-submit').click();
  await expect(page.getByRole('status')).toHaveText('Order confirmed');
});
