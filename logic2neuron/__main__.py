from logic2neuron.cli.app import main

main(prog_name="logic2neuron")
