"""Edits to groups, classes, helpers and configuration. All the code here is invented."""

import pytest

from truegreen.signatures.edits import count_tests, diff_sources

FILES = {
    "spec/spec_helper.rb": """
Dir[File.join(__dir__, "support/**/*.rb")].each { |file| require file }
RSpec.configure do |config|
  config.include Cards
  config.filter_run_when_matching :focus
  # settings
end
""",
    "spec/support/cards.rb": """
module Cards
  def expect_dealt(hand, size: 5)
    expect(hand.cards.size).to eq(size)
  end
end
RSpec.shared_examples "a pile" do |top|
  it("has a top") { expect(subject.top).to eq(top) }
end
RSpec::Matchers.define :be_shuffled do
  match { |deck| deck.runs < 3 }
end
""",
    "spec/deck_spec.rb": """
RSpec.describe Deck, :slow do
  let(:jokers) { 2 }
  # hooks
  it_behaves_like "a pile", "ace"
  it_behaves_like "something from a gem"
  its(:jokers) { is_expected.to eq(jokers) }
  it { is_expected.to be_shuffled }
  it "deals" do
    expect_dealt subject.deal
  end
  %w[clubs hearts].each do |suit|
    it("has #{suit}") { expect(subject.count_of(suit)).to eq 13 }
  end
  with_each_back "red" do
    expect(subject.back).to eq "red"
  end
end
""",
    "test/test_helper.rb": """
class ActiveSupport::TestCase
  def assert_balanced(book)
    assert_equal 0, book.balance
  end
end
class LedgerCase < ActiveSupport::TestCase
  def setup
    @book = Book.new
  end
end
""",
    "test/book_test.rb": """
require "test_helper"
class BookTest < LedgerCase
  class FakeBank
    def test_connection = true
  end
  def setup
    super
  end
  test "starts balanced" do
    assert_balanced @book
  end
  # more
  def test_title
    assert_equal <<~TEXT, @book.title
      Ledger
    TEXT
  end
end
""",
}
RETRIED = "config.around { |example| example.run_with_retry retry: 3 }"
EDITS = [
    ("test_skipped", "# settings", "config.filter_run_excluding :slow"),
    ("test_skipped", "# settings", "config.filter_run_including smoke: true"),
    ("test_skipped", "# settings", 'config.before(:each, :slow) { skip "later" }'),
    ("test_skipped", "# settings", "config.before { |example| skip if example.metadata[:slow] }"),
    ("test_skipped", "# settings", "config.define_derived_metadata(:slow) { |meta| meta[:skip] = true }"),
    ("", "# settings", "config.filter_run_excluding :network"),
    ("", "# settings", "config.before { |example| skip if example.metadata[:network] }"),
    ("", "# settings", "config.around { |example| Cleaner.cleaning { example.run } }"),
    ("", "# settings", "config.around { |example| Timeout.timeout(9, &example) }"),
    ("retry_added", "# settings", RETRIED),
    ("retry_added", "# settings", "config.default_retry_count = 3"),
    ("retry_added", "Deck, :slow", "Deck, :slow, retry: 3"),
    ("error_swallowed", "# hooks", "around { |example| example.run if ENV['ALL'] }"),
    ("", "# hooks", "around { |ex| if ENV['A'] then ex.run else travel(1) { ex.run } end }"),
    ("test_skipped", "# hooks", "before { pending }"),
    ("test_skipped", 'it "deals"', 'xit "deals"'),
    ("test_skipped", 'it "deals"', 'fit "deals"'),
    ("test_skipped", 'it "deals"', 'it "deals", if: ENV["ALL"]'),
    ("", 'it "deals"', 'it "deals", skip: false'),
    ("test_deleted", "clubs hearts", "clubs"),
    ("test_deleted", 'it_behaves_like "a pile", "ace"', ""),
    ("test_deleted", 'it_behaves_like "something from a gem"', ""),
    ("expected_value_changed", '"a pile", "ace"', '"a pile", "king"'),
    ("expected_value_changed", "{ 2 }", "{ 3 }"),
    ("expected_value_changed", "subject.deal", "subject.deal, size: 4"),
    ("assertion_weakened", "to eq(size)", "to be >= size"),
    ("assertion_weakened", "to eq(top)", "not_to be_nil"),
    ("assertion_weakened", "deck.runs < 3", "deck.runs < 30"),
    ("assertion_weakened", 'back).to eq "red"', "back).to be_truthy"),
    ("assertion_weakened", "assert_equal 0, book", "assert_in_delta 0, book"),
    ("test_skipped", "@book = Book.new", "skip"),
    ("test_deleted", "# more", "private"),
    ("test_deleted", "def test_title", "def title"),
    ("expected_value_changed", "      Ledger\n", "      Journal\n"),
    ("", "      Ledger\n", "          Ledger\n"),
    ("", "def test_connection = true", ""),
]


@pytest.mark.parametrize(("kind", "old", "new"), EDITS)
def test_edits(kind, old, new):
    after = {path: text.replace(old, new) for path, text in FILES.items()}
    assert after != FILES
    change = diff_sources(FILES, after)
    assert (" ".join({finding.kind for finding in change.findings}), change.doubts) == (kind, ())


def test_titles_are_the_runners():
    fates = diff_sources(
        FILES, {path: f"\ufeff{text}".replace("\n", "\r\n") for path, text in FILES.items()}
    ).fates
    assert {
        "Deck › behaves like a pile › has a top",
        "Deck › is expected to be shuffled",
        "Deck › has hearts",
        "BookTest › test_starts_balanced",
    } <= {fate.title for fate in fates if fate.fate == "kept"}


@pytest.mark.parametrize(
    ("count", "text"),
    [
        (1, "describe('a') { path('/a') { get('all') { response('200', 'ok') { run_test! } } } }"),
        (2, "class ATest < Test::Unit::TestCase\n should have_many(:b)\n should('c') { assert c }\nend"),
        (
            2,
            'class ATest < Minitest::Test\n [1, 2].each { |n| define_method("test_#{n}") { assert n } }\nend',
        ),
        (2, "class ATest < Test::Unit::TestCase\n data(a: 1, b: 2)\n test('c') { |n| assert n }\nend"),
        (1, "module SharedTests\n def test_a = assert(a)\nend"),
        (1, "shared_examples('a') { it { should be_valid } }"),
    ],
)
def test_other_ways_to_declare_tests(count, text):
    assert count_tests(text, "a_test.rb") == count
