// Adds two four-bit numbers, and holds the result to a ceiling.
module clamp(input [3:0] a, input [3:0] b, input [3:0] ceiling, output reg [3:0] y);
  wire [4:0] total = a + b;
  always @* begin
    if (total > ceiling) y = ceiling;
    else y = total[3:0];
  end
endmodule
