<ColorCorrection id="sh010">
  <SOPNode>
    <Slope>1.04 1.0 0.95</Slope>
    <Offset>0.005 0.0 0.01</Offset>
    <Power>1.0 1.02 1.0</Power>
  </SOPNode>
  <SatNode>
    <Saturation>0.9</Saturation>
  </SatNode>
</ColorCorrection>
