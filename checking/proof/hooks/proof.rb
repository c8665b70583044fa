
# Follows the recorder's hook. Runs only the selected test files, and leaves out those that do not load.
module TruegreenProof
  SELECTED, BROKEN = %w[selected broken].map do |name|
    list = File.join(__dir__, name)
    File.read(list, encoding: "UTF-8").split("\0") if File.exist?(list)
  end

  def self.wanted?(file)
    path = TruegreenReport.text(File.expand_path(file, TruegreenReport::FOLDER))
    !BROKEN.include?(path) && (SELECTED.nil? || SELECTED.include?(path))
  end

  module RSpecConfiguration
    def fail_fast; end

    # Every file is loaded, since one may define the shared examples of another.
    def files_to_run
      super.reject { |file| BROKEN.include?(File.expand_path(file)) }
    end

    def load_spec_files
      super
      ::RSpec.world.example_groups.select! { |group| TruegreenProof.wanted?(group.metadata[:rerun_file_path]) }
    end
  end

  module MinitestReporter
    def start
      SELECTED && ::Minitest::Runnable.runnables.select! do |group|
        tests = group.public_instance_methods.grep(/\Atest_/)
        tests.any? { |name| TruegreenProof.wanted?(group.instance_method(name).source_location&.first.to_s) }
      end
      super
    end
  end

  if ENV["TRUEGREEN_REPORTS"]
    $LOADED_FEATURES.concat(BROKEN)
    additions = { "RSpec::Core::Configuration" => RSpecConfiguration, "Minitest::CompositeReporter" => MinitestReporter }
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      addition = additions.delete(name_of.bind(point.self).call)
      point.self.prepend(addition) if addition
      point.disable if additions.empty?
    end.enable
  end
end
