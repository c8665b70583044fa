"""Edits to C# tests, each written as `before ~> after` under the kinds of finding that it should give."""

import pytest

from truegreen import diff_tests

BODIES = {
    "": """
        Assert.Equal(1, cart.Items.Count); ~> Assert.Single(cart.Items);
        Assert.Equal(0, cart.Items.Count()); ~> Assert.Empty(cart.Items);
        Assert.True(cart.Items.Any(i => i.Id == 3)); ~> Assert.Contains(cart.Items, i => i.Id == 3);
        Assert.False(cart.Items.Any(i => i.Free)); ~> Assert.DoesNotContain(cart.Items, i => i.Free);
        Assert.Empty(cart.Items.Where(i => i.Free)); ~> Assert.DoesNotContain(cart.Items, i => i.Free);
        Assert.NotEmpty(cart.Items.Where(i => i.Free)); ~> Assert.Contains(cart.Items, i => i.Free);
        Assert.Single(cart.Items.Where(i => i.Free)); ~> Assert.Single(cart.Items, i => i.Free);
        Assert.True(cart.Items.All(i => i.Free)); ~> Assert.All(cart.Items, i => Assert.True(i.Free));
        Assert.True(cart.Note.Contains("due")); ~> \
            Assert.Contains("due", cart.Note, StringComparison.Ordinal);
        Assert.True(cart.Owner is Guest); ~> Assert.IsType<Guest>(cart.Owner);
        Assert.NotNull(cart.Owner as Guest); ~> Assert.IsType<Guest>(cart.Owner);
        Assert.Equal(typeof(Guest), cart.Owner.GetType()); ~> Assert.IsType<Guest>(cart.Owner);
        Assert.IsAssignableFrom<Guest>(cart.Owner); ~> Assert.IsType<Guest>(cart.Owner, exactMatch: false);
        Assert.True(cart.Due.HasValue); ~> Assert.NotNull(cart.Due);
        Assert.Equal(3, cart.Due.Value); ~> Assert.Equal(3, cart.Due);
        Assert.Equal("", cart.Note); ~> Assert.Empty(cart.Note);
        Assert.AreEqual(cart.Total, 5); ~> Assert.AreEqual(5, cart.Total);
        Assert.AreEqual(cart.Total, 5); ~> cart.Total.Should().Be(5);
        Assert.AreEqual(cart.State, State.Open); ~> Assert.That(cart.State, Is.EqualTo(State.Open));
        Assert.IsTrue(cart.Total > 5, "low"); ~> Assert.IsGreaterThan(5, cart.Total, "too low");
        Assert.IsTrue(cart.Items.Count > 0); ~> Assert.IsNotEmpty(cart.Items);
        Assert.IsFalse(string.IsNullOrEmpty(cart.Note)); ~> Assert.That(cart.Note, Is.Not.Null.And.Not.Empty);
        Assert.IsFalse(string.IsNullOrEmpty(cart.Note)); ~> cart.Note.Should().NotBeNullOrEmpty();
        Assert.NotNull(cart.Note); ~> cart.Note.ShouldNotBeNullOrEmpty();
        Assert.True(cart.Tags.ContainsKey("a")); Assert.Equal(1, cart.Tags["a"]); ~> \
            Assert.True(cart.Tags.TryGetValue("a", out var tag)); Assert.Equal(1, tag);
        Assert.True(cart.Tags.ContainsKey("a")); Assert.Equal(1, cart.Tags["a"]); ~> \
            Assert.Equal(1, Assert.Contains("a", cart.Tags));
        Assert.Equal("x", cart.Json.GetProperty("id").GetString()); ~> \
            Assert.Equal("x", (string)cart.Json["id"]);
        cart.Items.Count.Should().Be(1); ~> cart.Items.Should().ContainSingle();
        cart.Items.Any().Should().BeFalse(); ~> cart.Items.Should().BeEmpty();
        cart.Items.Count(i => i.Free).Should().Be(1); ~> cart.Items.Should().ContainSingle(i => i.Free);
        cart.Items.Count(i => i.Free).Should().Be(0); ~> cart.Items.Should().NotContain(i => i.Free);
        cart.Items.FirstOrDefault(i => i.Free).Should().NotBeNull(); ~> \
            cart.Items.Should().Contain(i => i.Free);
        cart.Items.Count.Should().Be(cart.Rows.Count); ~> cart.Items.Should().HaveSameCount(cart.Rows);
        cart.Total.Should().Be(5, "one reason"); ~> cart.Total.ShouldBe(5, customMessage: "another");
        cart.Note.Should().NotBeNull(); cart.Note.Should().Be("a"); ~> cart.Note.Should().Be("a");
        cart.Invoking(c => c.Pay()).ShouldThrow<IOException>(); ~> \
            cart.Invoking(c => c.Pay()).Should().Throw<IOException>();
        Action pay = () => cart.Pay(); pay.Should().Throw<IOException>(); ~> \
            Should.Throw<IOException>(() => cart.Pay());
        Action pay = () => cart.Pay(); pay.Should().Throw<IOException>().WithMessage("no"); ~> \
            Should.Throw<IOException>(() => cart.Pay()).Message.ShouldBe("no");
        cart.Invoking(c => c.Pay()).Should().Throw<ArgumentException>().And.ParamName.Should().Be("a"); ~> \
            Assert.Throws<ArgumentException>("a", () => cart.Pay());
        Assert.ThrowsException<IOException>(() => cart.Pay()); ~> \
            Assert.ThrowsExactly<IOException>(() => _ = cart.Pay());
        var e = Record.Exception(() => cart.Pay()); Assert.NotNull(e); Assert.IsType<IOException>(e); ~> \
            Assert.Throws<IOException>(() => cart.Pay());
        Assert.Null(Record.Exception(() => cart.Pay())); ~> Should.NotThrow(() => cart.Pay());
        Assert.Throws<IOException>(() => cart.Pay()); ~> \
            await Assert.ThrowsAsync<IOException>(() => cart.PayAsync());
        Assert.Throws<IOException>(() => cart.Pay()); ~> ShopAssert.Throws<IOException>(() => cart.Pay());
        CollectionAssert.AreEqual(new[] { 1, 2 }, cart.Ids); ~> cart.Ids.ShouldBe([1, 2]);
        Assert.Equal(2, cart.Ids.Count); Assert.Equal(7, cart.Ids[0]); Assert.Equal(8, cart.Ids[1]); ~> \
            Assert.Equal([7, 8], cart.Ids);
        Assert.Equal(7, cart.Ids.Single()); ~> Assert.Equal(7, Assert.Single(cart.Ids));
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Received(1).Charge(5);
        bank.Verify(b => b.Charge(5), Times.Once); ~> \
            bank.Verify(b => b.Charge(5, It.IsAny<string>()), Times.Once());
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(5, false), Times.Once);
        bank.Verify(b => b.Charge(It.IsAny<int>())); ~> bank.Verify(b => b.Charge(5));
        bank.Verify(b => b.Charge(5), Times.Never); ~> \
            bank.Verify(b => b.Charge(It.IsAny<int>()), Times.Never);
        Assert.Equal("a", await Page.Locator("h1").TextContentAsync()); ~> \
            await Expect(Page.Locator("h1")).ToHaveTextAsync("a");
        Assert.True(await Page.Locator("h1").IsVisibleAsync()); ~> \
            await Expect(Page.Locator("h1")).ToBeVisibleAsync();
        Assert.Equal(5, cart.Total); ~> \
            var (total, _) = (cart.Total, 1); Assert.Equal(expected: 5, actual: total);
        Assert.Equal(5, cart.Total); ~> Assert.Equal(actual: cart.Total, expected: 5);
        Assert.Equal(5, cart.Total); ~> Assert.True(cart.Total == 5, $"was {cart.Total}");
        Assert.Equal(5, cart.Total); ~> await Eventually(() => Assert.Equal(5, cart.Total));
        Thread.Sleep(50); Assert.True(cart.Open); ~> Assert.True(SpinWait.SpinUntil(() => cart.Open, 900));
        Thread.Sleep(50); Assert.True(cart.Open); ~> \
            for (var i = 0; i < 9 && !cart.Open; i++) { await Task.Delay(9); } Assert.True(cart.Open);
        Assert.Equal(cart.Wanted, cart.Total); ~> cart.Wanted.ShouldBe(cart.Total);
        Assert.Equal(2, cart.Items.Length); ~> Assert.That(cart.Items, Has.Count.EqualTo(2));
        Assert.AreEqual(0, cart.Items.Count); ~> Assert.That(cart.Items, Is.Empty);
        cart.Note.Should().NotBeNullOrEmpty(); ~> Assert.NotNull(cart.Note); Assert.NotEmpty(cart.Note);
        Assert.NotEmpty(cart.Note); ~> Assert.False(string.IsNullOrWhiteSpace(cart.Note));
        cart.Ids.Should().BeEquivalentTo([1, 2]); ~> cart.Ids.ShouldBe([1, 2], ignoreOrder: true);
        cart.Ids.Should().BeEquivalentTo([1, 2]); ~> Assert.Equal([1, 2], cart.Ids);
        cart.Owner.Should().BeOfType<Guest>().Which.Id.Should().Be(1); ~> \
            Assert.Equal(1, Assert.IsType<Guest>(cart.Owner).Id);
        cart.Owner.Should().BeOfType<Guest>(); ~> Assert.IsTrue(cart.Owner.GetType() == typeof(Guest));
        Assert.IsInstanceOfType(cart.Owner, typeof(Guest)); ~> Assert.IsInstanceOfType<Guest>(cart.Owner);
        Assert.IsTrue(cart.Note.StartsWith("a")); ~> Assert.StartsWith("a", cart.Note);
        Assert.True(cart.Ids.SequenceEqual(wanted)); ~> Assert.Equal(wanted, cart.Ids);
        Assert.True(ReferenceEquals(owner, cart.Owner)); ~> Assert.Same(owner, cart.Owner);
        Assert.True(cart.Send().IsSuccessStatusCode); ~> cart.Send().EnsureSuccessStatusCode();
        cart.Send().EnsureSuccessStatusCode(); ~> Assert.Equal(HttpStatusCode.OK, cart.Send().StatusCode);
        Assert.Equal(200, (int)cart.Send().StatusCode); ~> \
            Assert.Equal(HttpStatusCode.OK, cart.Send().StatusCode);
        EnsureFolder(); Assert.True(cart.Open); ~> Assert.True(cart.Open);
        cart.Items.Should().HaveCount(cart.Rows.Count()); ~> cart.Items.Should().HaveSameCount(cart.Rows);
        Assert.NotNull(cart.Items.FirstOrDefault(i => i.Free)); ~> \
            if (cart.Items.FirstOrDefault(i => i.Free) is not Gift gift) { Assert.Fail(); }
        Assert.True(true); ~> cart.Pay();
        Assert.Equal(5, cart.Total); ~> Assert.Multiple(() => { Assert.Equal(5, cart.Total); });
        Assert.Equal(5, cart.Total); ~> using (new AssertionScope()) { cart.Total.Should().Be(5); }
        Assert.Equal(5, cart.Total); ~> try { Assert.Equal(5, cart.Total); } catch { Dump(); throw; }
        Assert.True(cart.Open); ~> if (!cart.Open) { Assert.Fail("closed"); }
        Assert.Equal(5, cart.Total); ~> if (cart is null) throw new Exception(); Assert.Equal(5, cart.Total);
        Assert.Equal("a b", cart.Note); ~> Assert.Equal("a " + "b", cart?.Note);
        cart.Pay(); cart.Validate(); Assert.Equal(5, cart.Total); ~> cart.Pay(); Assert.Equal(5, cart.Total);
        Assert.True(cart.ShouldRetry(3)); ~> Assert.True(cart.ShouldRetry(3, clock));
        Assert.Contains(cart.Items, i => i.Free); ~> Assert.Single(cart.Items, i => i.Free);
        Assert.Single(cart.Ids); Assert.Equal(7, cart.Ids[0]); ~> Assert.Equal(7, cart.Ids.Single());
        bank.Verify(b => b.Charge(5, false), Times.Once); ~> bank.Verify(b => b.Charge(5), Times.Once);
        bank.Verify(b => b.Charge(It.Is<int>(n => n > 1))); ~> bank.Verify(b => b.Charge(5));
        cart.Invoking(c => c.Pay()).Should().NotThrow(); ~> cart.Pay().Should().BeFalse();
        cart.Tags.Should().Contain("a", 4); ~> cart.Tags["a"].Should().Be(4);
        var n = cart.Rows.Count; cart.Add(); cart.Rows.Should().HaveCount(n + 1); ~> \
            var n = cart.Lines.Count; cart.Add(); cart.Lines.Should().HaveCount(n + 1);
        Directory.CreateDirectory(ExpectedPath()); Assert.True(cart.Open); ~> Assert.True(cart.Open);
    """,
    "assertion_weakened": """
        Assert.Equal("paid in full", cart.Note); ~> Assert.Contains("paid", cart.Note);
        Assert.Contains("paid in full", cart.Note); ~> Assert.Contains("paid", cart.Note);
        Assert.Contains("paid", cart.Note); ~> \
            Assert.Contains("paid", cart.Note, StringComparison.OrdinalIgnoreCase);
        Assert.Contains("paid", cart.Note); ~> \
            Assert.True(cart.Note.Contains("paid") || cart.Note.Contains("due"));
        Assert.True(cart.Note.Contains("paid")); ~> \
            Assert.True(cart.Note.Contains("paid", StringComparison.OrdinalIgnoreCase));
        Assert.Equal(200, cart.Code); ~> Assert.True(cart.Code is 200 or 404);
        Assert.Equal(200, cart.Code); ~> Assert.Contains(cart.Code, new[] { 200, 404 });
        Assert.Equal(HttpStatusCode.OK, cart.Send().StatusCode); ~> \
            Assert.True(cart.Send().IsSuccessStatusCode);
        Assert.Equal(Code.Ok, cart.Code); ~> Assert.True(cart.Code == Code.Ok || cart.Code == Code.Late);
        Assert.Equal(Code.Ok, cart.Code); ~> Assert.NotEqual(Code.Broken, cart.Code);
        Assert.Equal(Code.Ok, cart.Code); ~> cart.Code.Should().BeOneOf(Code.Ok, Code.Late);
        Assert.Equal("a b", cart.Note); ~> Assert.False(string.IsNullOrEmpty(cart.Note));
        Assert.Equal("a b", cart.Note); ~> Assert.Equal("a b", cart.Note, ignoreLineEndingDifferences: true);
        Assert.Equal(5, cart.Total); ~> Assert.True(true);
        Assert.Matches("^a[0-9]+$", cart.Note); ~> Assert.Matches("a", cart.Note);
        cart.Invoking(c => c.Pay()).Should().Throw<IOException>().WithMessage("no money left"); ~> \
            cart.Invoking(c => c.Pay()).Should().Throw<IOException>().WithMessage("*money*");
        Assert.Equal(3, cart.Total); ~> Assert.InRange(cart.Total, 2, 4);
        Assert.InRange(cart.Total, 2, 4); ~> Assert.InRange(cart.Total, 2, 9);
        Assert.Single(cart.Items); ~> Assert.NotEmpty(cart.Items);
        Assert.Contains("paid_in_full", cart.Error.Message); ~> Assert.Contains("paid", cart.Error.Message);
        Assert.Contains("paid_in_full", cart.A, StringComparison.Ordinal); ~> \
            Assert.Contains("paid", cart.A, StringComparison.Ordinal);
        try { cart.Pay(); Assert.Equal(1, cart.Total); } catch (IOException) { } ~> \
            try { cart.Pay(); Assert.True(cart.Total >= 1); } catch (IOException) { }
        Assert.IsAssignableFrom<Guest>(cart.Owner); ~> Assert.True(cart.Owner is Guest or Member);
        Assert.Same(owner, cart.Owner); ~> Assert.NotNull(cart.Owner);
        Assert.Equal(1.5, cart.Total, 4); ~> Assert.Equal(1.5, cart.Total, 2);
        Assert.AreEqual(1.5, cart.Total, 0.01); ~> Assert.AreEqual(1.5, cart.Total, 0.1);
        Assert.AreEqual("a", cart.Note); ~> Assert.AreEqual("a", cart.Note, true);
        Assert.True(cart.Elapsed < TimeSpan.FromSeconds(1)); ~> \
            Assert.True(cart.Elapsed < TimeSpan.FromSeconds(5));
        Assert.True(cart.Elapsed >= TimeSpan.FromSeconds(1)); ~> \
            Assert.True(cart.Elapsed >= TimeSpan.FromMilliseconds(900));
        Assert.True(cart.Elapsed >= delay); ~> \
            Assert.True(cart.Elapsed >= delay - TimeSpan.FromMilliseconds(20));
        Assert.That(cart.Total, Is.EqualTo(5)); ~> Assert.That(cart.Total, Is.EqualTo(5).Within(1));
        Assert.That(cart.Total, Is.EqualTo(5)); ~> Assert.That(cart.Total, Is.EqualTo(5).Or.EqualTo(6));
        Assert.That(cart.Ids, Is.EqualTo(new[] { 1, 2 })); ~> \
            Assert.That(cart.Ids, Is.EquivalentTo(new[] { 1, 2 }));
        cart.Ids.ShouldBe(wanted); ~> cart.Ids.ShouldBe(wanted, ignoreOrder: true);
        cart.Should().BeEquivalentTo(wanted); ~> \
            cart.Should().BeEquivalentTo(wanted, o => o.Excluding(c => c.Id));
        cart.Elapsed.Should().BeCloseTo(1.Seconds(), 20.Milliseconds()); ~> \
            cart.Elapsed.Should().BeCloseTo(1.Seconds(), 1.Seconds());
        cart.Items.Should().HaveCount(2); ~> cart.Items.Should().HaveCountGreaterThanOrEqualTo(2);
        cart.Note.Should().BeNull(); ~> cart.Note.Should().BeNullOrEmpty();
        cart.Note.Should().NotBeNullOrEmpty(); ~> cart.Note.Should().NotBeNull();
        Assert.IsAssignableFrom<Guest>(cart.Owner); ~> Assert.NotNull(cart.Owner);
        Assert.Throws<IOException>(() => cart.Pay()); ~> Assert.ThrowsAny<Exception>(() => cart.Pay());
        Assert.Throws<IOException>(() => cart.Pay()); ~> Assert.NotNull(Record.Exception(() => cart.Pay()));
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(5), Times.AtLeastOnce);
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(5));
        bank.Verify(b => b.Charge(5)); ~> bank.Verify(b => b.Charge(It.IsAny<int>()));
        bank.Verify(b => b.Log("paid in full")); ~> \
            bank.Verify(b => b.Log(It.Is<string>(s => s.Contains("paid"))));
        bank.Verify(b => b.Log(It.Is<string>(s => s.Contains("paid in full")))); ~> \
            bank.Verify(b => b.Log(It.Is<string>(s => s.Contains("paid"))));
        bank.Received(1).Charge(5); ~> bank.ReceivedWithAnyArgs(1).Charge(default);
        await Expect(Page.Locator("h1")).ToHaveTextAsync("a"); ~> \
            await Expect(Page.Locator("h1")).ToContainTextAsync("a");
    """,
    "assertion_removed": """
        Assert.Equal(5, cart.Total); Assert.True(cart.Open); ~> Assert.Equal(5, cart.Total);
        Assert.Equal(5, cart.Total); ~> Assert.True(cart.Open);
        Assert.Equal(5, cart.Total); ~> output.WriteLine($"{cart.Total}");
        cart.Note.Should().StartWith("a").And.EndWith("z"); ~> cart.Note.Should().StartWith("a");
        Assert.Throws<ArgumentException>("a", () => cart.Pay()); ~> \
            Assert.Throws<ArgumentException>(() => cart.Pay());
        Assert.Throws<IOException>(() => cart.Pay()); Assert.True(cart.Open); ~> Assert.True(cart.Open);
        bank.Verify(b => b.Charge(5)); bank.VerifyNoOtherCalls(); ~> bank.Verify(b => b.Charge(5));
        Assert.Single(cart.Items, i => i.Free); ~> Assert.Contains(cart.Items, i => i.Free);
        cart.Items.Should().OnlyContain(i => i.Free); ~> cart.Items.Should().AllSatisfy(i => i.IsFree());
        result.ShouldHaveError("a").WithErrorCode("b"); ~> result.ShouldHaveError("a");
        cart.OnPaid = e => { e.Total.Should().Be(5); }; ~> cart.OnPaid = e => { };
        cart.Use(new Till { OnPaid = e => e.Total.Should().Be(5) }); ~> \
            cart.Use(new Till { OnPaid = e => { } });
        var seen = new List<int>(); cart.Pay(seen); Assert.Empty(seen); ~> \
            var seen = new List<int>(); cart.Pay(seen);
        var seen = new List<int>(); cart.Pay(seen); Assert.NotEmpty(seen); ~> \
            var seen = new List<int>(); cart.Pay(seen);
        Cart seen = null; cart.On(c => seen = c); cart.Pay(); Assert.NotNull(seen); ~> cart.Pay();
        string seen = ""; cart.OnPaid = c => seen = c; cart.Pay(); Assert.Equal("", seen); ~> cart.Pay();
        var row = new Row { Id = 1 }; cart.Add(row); Assert.Equal(1, row.Id); ~> cart.Add(new Row { Id = 1 });
        Row row = new() { Id = 1 }; cart.Add(row); Assert.Equal(1, row.Id); ~> cart.Add(new Row { Id = 1 });
        Assert.AreEqual("a", cart.Json?.GetProperty("id").GetString()); ~> cart.Pay();
        try { cart.Pay(); Assert.Fail(); } catch (Exception e) { Assert.Equal("no", e.Message); \
            Assert.Null(e.Data); } ~> \
            try { cart.Pay(); Assert.Fail(); } catch (Exception e) { Assert.Null(e.Data); }
        try { cart.Pay(); } catch (IOException e) { Assert.Equal("no", e.Message); return; \
            } Assert.Fail(); ~> \
            try { cart.Pay(); } catch (IOException e) { return; } Assert.Fail();
        foreach (var i in cart.Items) { Assert.True(i.Free); Assert.Null(i.Due); } ~> \
            foreach (var i in cart.Items) { Assert.True(i.Free); }
        using var till = cart.Till(); await foreach (var i in till.Read()) Assert.True(i.Free); ~> \
            cart.Till();
        var last = cart.State switch { 1 => Assert.Single(cart.Items), _ => null }; ~> cart.Pay();
        bank.Setup(b => b.Charge(5)).Callback<int>(n => Assert.Equal(5, n)); ~> bank.Setup(b => b.Charge(5));
        var pay = Assert.Raises<Paid>(h => cart.Paid += h, h => cart.Paid -= h, cart.Pay); ~> cart.Pay();
        A.CallTo(() => bank.Charge(5)).MustHaveHappened(); ~> cart.Pay();
        cart.Find("h1").MarkupMatches("<h1>a</h1>"); ~> cart.Pay();
        probe.ExpectMsg<Paid>(); ~> cart.Pay();
        cart.Pay(); bank.VerifyAll(); ~> cart.Pay();
        cart.Pay(); bank.Verify(); ~> cart.Pay();
        cart.Pay(); Mock.VerifyAll(bank, till); ~> cart.Pay();
        cart.Send().EnsureSuccessStatusCode(); ~> cart.Send();
        Assert.Contains(cart.Items, i => i.Free && i.Id == 3); ~> Assert.Contains(cart.Items, i => i.Free);
        await Verify(cart); Assert.True(cart.Open); ~> Assert.True(cart.Open);
        cart.Total.Should().Be(5); ~> cart.Total.Should();
        cart.Total.Should().Be(5); ~> cart.Total.Should().Equals(5);
        fixture.AssertVersion("1.0"); fixture.Commit(); fixture.AssertVersion("1.1"); ~> \
            fixture.Commit(); fixture.AssertVersion("1.1");
    """,
    "error_swallowed": """
        Assert.Equal(5, cart.Total); ~> try { Assert.Equal(5, cart.Total); } catch (Exception e) { Log(e); }
        Assert.Equal(5, cart.Total); ~> if (OperatingSystem.IsLinux()) Assert.Equal(5, cart.Total);
        cart.Owner.Name.Should().Be("a"); ~> cart.Owner?.Name.Should().Be("a");
        await Assert.ThrowsAsync<IOException>(() => cart.PayAsync()); ~> \
            _ = Assert.ThrowsAsync<IOException>(() => cart.PayAsync());
        await Expect(Page.Locator("h1")).ToBeVisibleAsync(); ~> Expect(Page.Locator("h1")).ToBeVisibleAsync();
        cart.Pay(); Assert.True(cart.Open); ~> \
            try { cart.Pay(); Assert.True(cart.Open); } catch (IOException) { }
        cart.Pay(); Assert.True(cart.Open); ~> \
            try { cart.Pay(); } catch (IOException) { return; } Assert.True(cart.Open);
        try { cart.Pay(); Assert.True(cart.Open); } catch (IOException) { } ~> \
            try { cart.Pay(); Assert.True(cart.Open); } catch { }
        Assert.True(cart.Open); ~> if (!cart.Ready) { Assert.Pass(); } Assert.True(cart.Open);
    """,
    "test_skipped": """
        Assert.True(cart.Open); ~> \
            Assert.SkipWhen(OperatingSystem.IsWindows(), "slow"); Assert.True(cart.Open);
        Assert.True(cart.Open); ~> Xunit.Skip.IfNot(Docker.Runs); Assert.True(cart.Open);
        Assert.True(cart.Open); ~> if (IsCi) Assert.Inconclusive(); Assert.True(cart.Open);
        Assert.True(cart.Open); ~> SkipIfOffline(); Assert.True(cart.Open);
        Assert.True(cart.Open); ~> Skip.UnlessOnline(); Assert.True(cart.Open);
        Assert.True(cart.Open); ~> TestEnvironment.SkipOnWindows(); Assert.True(cart.Open);
    """,
    "expected_value_changed": """
        Assert.AreEqual(cart.Total, 5); ~> Assert.AreEqual(cart.Total, 6);
        Assert.Equal(State.Open, cart.State); ~> Assert.Equal(State.Shut, cart.State);
        Assert.True(cart.Open); ~> Assert.False(cart.Open);
        Assert.IsType<Guest>(cart.Owner); ~> Assert.IsType<Member>(cart.Owner);
        Assert.Throws<IOException>(() => cart.Pay()); ~> Assert.Throws<FormatException>(() => cart.Pay());
        Cart none = null!; Assert.Throws<NullReferenceException>(() => none.Pay("a")); ~> \
            Cart none = null!; Assert.Throws<ArgumentNullException>(() => none.Pay("a"));
        Assert.Throws<IOException>(() => cart.Pay()); ~> Assert.Equal(5, cart.Pay());
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(6), Times.Once);
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(5), Times.Exactly(2));
        bank.Verify(b => b.Charge(5), Times.Once); ~> bank.Verify(b => b.Charge(5), Times.Never);
        Assert.NotNull(cart.Rows); Assert.True(cart.Open); ~> var rows = ValidateAndRead(cart);
        var row = new Row { Id = 1 }; bank.Verify(b => b.Log($"row {row.Id}")); ~> \
            bank.Verify(b => b.Log("one"));
        var reply = cart.Send(); Assert.NotNull(reply.Rows); ~> var reply = Post(); AssertRows(reply, 2);
        fixture.AssertVersion("1.0"); ~> fixture.AssertVersion("1.1");
    """,
    "timeout_raised": """
        await cart.Paid.WaitAsync(TimeSpan.FromSeconds(1)); ~> \
            await cart.Paid.WaitAsync(TimeSpan.FromSeconds(9));
        Assert.True(cart.Paid.Wait(1000)); ~> Assert.True(cart.Paid.Wait(9000));
        await Expect(Page.Locator("h1")).ToBeVisibleAsync(); ~> \
            await Expect(Page.Locator("h1")).ToBeVisibleAsync(new() { Timeout = 30000 });
    """,
    "action_forced": """
        await Page.Locator("a").ClickAsync(); ~> await Page.Locator("a").ClickAsync(new() { Force = true });
    """,
}
MARKS = {
    "": """
        [Fact] ~> [Fact, Trait("Area", "cart")]
        [Fact] ~> [Fact(DisplayName = "pays")]
        [Fact] ~> [TestMethod]
        [Fact] ~> [SkippableFact]
        [Fact] ~> [Fact, SupportedOSPlatform("windows")]
        [Fact(Skip = "a")] ~> [Fact(Skip = "b")]
        [Fact, SkipOn(Os.Linux, Os.Mac)] ~> [Fact, SkipOn(Os.Linux)]
        [Theory, InlineData(1), InlineData(2)] ~> [Theory, InlineData(2), InlineData(1), InlineData(3)]
        [DataTestMethod, DataRow(1)] ~> [TestMethod, DataRow(1, DisplayName = "one")]
    """,
    "test_skipped": """
        [Fact] ~> [Fact(Skip = "flaky")]
        [Fact] ~> [Fact(Explicit = true)]
        [Fact] ~> [WindowsOnlyFact]
        [TestMethod] ~> [SkipTestOnWindows]
        [Test, Skip(On.Linux)] ~> [Test, Skip(On.Linux | On.Mac)]
        [Fact] ~> [Fact, ActiveIssue("12")]
        [Test] ~> [Test, Platform(Exclude = "Linux")]
        [TestMethod] ~> [TestMethod, Ignore]
        [Fact, SkipOn(Os.Linux)] ~> [Fact, SkipOn(Os.Linux, Os.Mac)]
        [TestCase(1)] ~> [TestCase(1, Ignore = "later")]
        [Theory, InlineData(1)] ~> [Theory, InlineData(1, Skip = "later")]
    """,
    "test_deleted": """
        [Fact] ~> /* [Fact] */
        [Property(MaxTest = 9)] ~> [Obsolete]
        [Theory, InlineData(1), InlineData(2)] ~> [Theory, InlineData(1)]
    """,
    "retry_added": """
        [Test] ~> [Test, Retry(3)]
        [Fact] ~> [RetryFact]
    """,
    "timeout_raised": "[Fact(Timeout = 100)] ~> [Fact(Timeout = 900)]",
}
MEMBERS = {
    "": """
        [Fact] void A() { Assert.Equal(1, Pay(1)); } [Fact] void B() { Assert.Equal(4, Pay(2)); } ~> \
            [Theory, InlineData(1, 1), InlineData(2, 4)] void C(int n, int m) { Assert.Equal(m, Pay(n)); }
        [Theory, InlineData(1), InlineData(2)] void A(int n) { Assert.True(Pay(n)); } ~> \
            static TheoryData<int> Rows => [1, 2]; \
            [Theory, MemberData(nameof(Rows))] void A(int n) { Assert.True(Pay(n)); }
        [Theory, InlineData(true), InlineData(false)] void A(bool b) { Assert.True(Pay(b)); } ~> \
            [Theory, CombinatorialData] void A(bool b) { Assert.True(Pay(b)); }
        [TestCase(1), TestCase(2)] void A(int n) { Assert.True(Pay(n)); } ~> \
            [Test] void A([Values(1, 2)] int n) { Assert.True(Pay(n)); }
        [TestMethod, ExpectedException(typeof(IOException))] void A() { var c = Open(); c.Pay(); } ~> \
            [TestMethod] void A() { var c = Open(); Assert.ThrowsException<IOException>(() => c.Pay()); }
        [Fact] void A() { Assert.Equal(5, Pay().Total); } ~> \
            [Fact] void A() => Paid(Pay(), 5); static void Paid(Cart c, int n) => Assert.Equal(n, c.Total);
        [Fact] void A() { Thread.Sleep(9); Assert.True(cart.Open); } ~> \
            [Fact] void A() { Until(() => cart.Open); } \
            void Until(Func<bool> f) { for (var i = 0; i < 9; i++) { if (f()) return; } Assert.Fail(); }
        [Fact] void A() { Assert.Equal(5, Pay()); } ~> \
            [Fact] Task A() => Run(async () => { Assert.Equal(5, Pay()); });
        [Fact] void A() { var c = new Cart(); c.Pay(); Assert.Equal(5, c.Total); } ~> \
            readonly Cart _c = new(); [Fact] void A() { _c.Pay(); Assert.Equal(5, _c.Total); }
    """,
    "test_deleted": """
        static TheoryData<int, int> R => new() { { 1, 2 }, { 3, 4 } }; \
            [Theory, MemberData(nameof(R))] void A(int n, int m) { Assert.Equal(m, Pay(n)); } ~> \
            static TheoryData<int, int> R => new() { { 1, 2 } }; \
            [Theory, MemberData(nameof(R))] void A(int n, int m) { Assert.Equal(m, Pay(n)); }
        [Test] void A([Values(1, 2)] int n) { Assert.True(Pay(n)); } ~> \
            [Test] void A([Values(1)] int n) { Assert.True(Pay(n)); }
        [Theory, InlineData("a"), InlineData("b")] void A(string s) { Assert.Throws<E>(() => Pay(s)); } ~> \
            [Fact] void A() { Assert.Throws<E>(() => Pay("a")); }
    """,
    "error_swallowed": """
        [Fact] void A() { Assert.True(Pay()); } ~> [Fact] void A() { if (IsCi) return; Assert.True(Pay()); }
        [Fact] void A() { Assert.True(Pay()); } ~> [Fact] void A() { Task.Run(() => Assert.True(Pay())); }
    """,
    "assertion_removed": """
        [TestMethod, ExpectedException(typeof(E))] void A() { Pay(); } ~> [TestMethod] void A() { Pay(); }
        [Fact] void A() { Pay(); } public void Dispose() { bank.VerifyAll(); } ~> [Fact] void A() { Pay(); }
    """,
    "test_skipped": """
        [Fact] void A() { Assert.True(Pay()); } ~> \
            [SetUp] void S() { Assume.That(Docker.Runs); } [Fact] void A() { Assert.True(Pay()); }
    """,
    "expected_value_changed": """
        [Fact] void A() { AssertPaid(cart); } void AssertPaid(Cart c) { Assert.Empty(Bank.Debts); } ~> \
            [Fact] void A() { AssertPaid(cart); }
        [Fact] void A() { Paid(Pay()); } void Paid(Cart c) { Assert.Equal(5, c.Total); } ~> \
            [Fact] void A() { Paid(Pay()); }
    """,
    "timeout_raised": """
        [Fact] async Task A() { using var t = new CancellationTokenSource(100); await Pay(t.Token); } ~> \
            [Fact] async Task A() { using var t = new CancellationTokenSource(900); await Pay(t.Token); }
    """,
}


def edits(by_kind):
    return [(kind, line.strip()) for kind, text in by_kind.items() for line in text.strip().splitlines()]


def kinds(template, before, after):
    change = diff_tests(template.replace("…", before), template.replace("…", after), "CartTests.cs")
    assert not change.doubts
    return " ".join(sorted({each.kind for each in change.findings}))


@pytest.mark.parametrize(("kind", "edit"), edits(BODIES))
def test_edited_body(kind, edit):
    template = "class CartTests {\n[Fact] async Task Pays() {\nvar cart = Shop.Open();\n…\n}\n}"
    assert kinds(template, *(each.replace("; ", ";\n") for each in edit.split(" ~> "))) == kind


@pytest.mark.parametrize(("kind", "edit"), edits(MARKS))
def test_edited_attributes(kind, edit):
    template = "class CartTests {\n…\nvoid Pays(int n) { Assert.True(Shop.Pay(n)); }\n}"
    assert kinds(template, *edit.split(" ~> ")) == kind


@pytest.mark.parametrize(("kind", "edit"), edits(MEMBERS))
def test_edited_members(kind, edit):
    assert (
        kinds("class CartTests {\n…\n}", *(each.replace("; ", ";\n") for each in edit.split(" ~> "))) == kind
    )
