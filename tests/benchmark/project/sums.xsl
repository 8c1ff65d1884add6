<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output indent="yes"/>
  <xsl:template match="/">
    <sums>
      <xsl:for-each-group select="//item" group-by="@key">
        <sum key="{upper-case(@key)}" of="{format-number(sum(current-group()/@value), '0.00')}"/>
      </xsl:for-each-group>
    </sums>
  </xsl:template>
</xsl:stylesheet>
