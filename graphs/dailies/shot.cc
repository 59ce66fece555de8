<ColorCorrection id="sh010">
  <SOPNode>
    <Slope>1.02 1.0 0.98</Slope>
    <Offset>-0.004 0.0 0.004</Offset>
    <Power>1.03 1.03 1.03</Power>
  </SOPNode>
  <SatNode>
    <Saturation>0.9</Saturation>
  </SatNode>
</ColorCorrection>
